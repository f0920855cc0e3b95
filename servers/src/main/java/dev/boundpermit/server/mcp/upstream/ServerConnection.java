package dev.boundpermit.server.mcp.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.Outline;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a server, on which any number of requests may be under way. Each request gets
 * an id and a progress token of the gateway's own, so no client can choose one that another request
 * has.
 */
public final class ServerConnection implements AutoCloseable {
  /** Is told of all that is not an answer. */
  public interface Listener {
    /**
     * Takes a request or a notification of the server's.
     *
     * @param relay passes it on with the request that it is about, and tells whether it could
     */
    void received(Message message, Predicate<Message> relay);

    void ended(String why);
  }

  private static final int MOST_PENDING = 1024;
  private static final int MOST_OVERDUE = 256;
  private static final String PROGRESS_TOKEN = "progressToken";
  private static final Pattern OWN_TOKEN = Pattern.compile("([0-9]{1,18}):(.+)");

  private final Listener listener;
  private final Consumer<String> warnings;
  private final AtomicLong lastId = new AtomicLong();
  private final Map<Long, Exchange> pending = new ConcurrentHashMap<>();
  private final Queue<Exchange> overdue = new ArrayDeque<>();
  private final AtomicReference<@Nullable String> endedBy = new AtomicReference<>();
  private final CompletableFuture<Link> link = new CompletableFuture<>();

  public ServerConnection(Listener listener, Consumer<String> warnings) {
    this.listener = listener;
    this.warnings = warnings;
  }

  public void open(McpServer server) throws IOException {
    link.complete(server.connect(new FromServer()));
  }

  /**
   * Sends a request once.
   *
   * @param headers the {@code Mcp-Param} headers of a tool call
   * @param relay takes what the server says about the request before it answers
   */
  public Exchange send(Message request, Map<String, String> headers, Predicate<Message> relay) {
    Exchange exchange = new Exchange(lastId.incrementAndGet(), request, relay);
    pending.put(exchange.id, exchange);
    String ended = endedBy.get();
    if (ended != null || pending.size() > MOST_PENDING) {
      String busy = "the server has " + MOST_PENDING + " requests to answer already";
      fail(exchange.id, NoAnswerException.notRun(requireNonNullElse(ended, busy)));
      return exchange;
    }
    Message sent = request.withId(exchange.id);
    Object token = request.meta().get(PROGRESS_TOKEN);
    if (Message.isId(token)) {
      // The client's token is kept inside ours, because a task's progress outlasts its request.
      sent = sent.withMeta(PROGRESS_TOKEN, exchange.id + ":" + JsonWriter.compact(token));
    }
    link.join().request(exchange.id, sent, headers);
    return exchange;
  }

  /** Sends a request of the gateway's own, and waits for its answer, which may be an error. */
  public Message ask(String method, Map<String, @Nullable Object> params, Duration timeout)
      throws NoAnswerException {
    Exchange exchange = send(Message.request(0, method, params), Map.of(), message -> false);
    try {
      return exchange.await(timeout);
    } finally {
      forget(exchange);
    }
  }

  /** Sends a notification or a response. */
  public void tell(Message message) {
    link.join().tell(message);
  }

  /** Tells the server to stop. Its answer is still taken, if one comes. */
  public void cancel(Exchange exchange) {
    if (pending.containsKey(exchange.id)) {
      link.join().cancel(exchange.id, exchange.request.isStateless());
    }
  }

  public void forget(Exchange exchange) {
    fail(exchange.id, NoAnswerException.inDoubt("the answer is no longer awaited"));
  }

  /** Goes on listening for an answer that nobody waits for, while it is among the latest such. */
  public void keepListening(Exchange exchange) {
    Exchange oldest;
    synchronized (overdue) {
      overdue.add(exchange);
      oldest = overdue.size() > MOST_OVERDUE ? overdue.remove() : null;
    }
    if (oldest != null) {
      forget(oldest);
    }
  }

  /** Ends the server's process or session. An answer that comes meanwhile is still taken. */
  @Override
  public void close() {
    endedBy.compareAndSet(null, "the connection to the server was closed");
    if (link.isDone()) {
      link.join().close();
    }
    failAll();
  }

  private void failAll() {
    NoAnswerException why = NoAnswerException.inDoubt(String.valueOf(endedBy.get()));
    pending.keySet().forEach(id -> fail(id, why));
  }

  private void fail(long id, NoAnswerException why) {
    Exchange exchange = remove(id);
    if (exchange != null) {
      exchange.answer().completeExceptionally(why);
    }
  }

  private @Nullable Exchange remove(long id) {
    Exchange exchange = pending.remove(id);
    if (exchange != null) {
      link.join().release(id);
    }
    return exchange;
  }

  private static long number(@Nullable Object id) {
    return id instanceof BigInteger number && number.bitLength() < Long.SIZE
        ? number.longValue()
        : Link.UNRELATED;
  }

  private final class FromServer implements Link.Listener {
    @Override
    public void received(Message message, long related) {
      if (message.isResponse()) {
        answered(message, related);
      } else if (message.method().equals("notifications/progress")) {
        progressed(message);
      } else {
        Exchange subscription = pending.get(number(message.meta().get(Message.SUBSCRIPTION)));
        Exchange about = subscription == null ? pending.get(related) : subscription;
        if (subscription != null) {
          notified(message.withMeta(Message.SUBSCRIPTION, subscription.request.id()), about);
        } else if (!message.meta().containsKey(Message.SUBSCRIPTION)) {
          notified(message, about);
        }
      }
    }

    @Override
    public void unreadable(RpcException why, Outline outline, long related) {
      String fault = "the server sent a message that cannot be read: " + why.reason();
      warnings.accept(fault);
      Object itsRequest = outline.requestId();
      if (itsRequest != null) {
        tell(why.answerTo(itsRequest));
      } else {
        Object answered = outline.answeredId();
        fail(answered == null ? related : number(answered), NoAnswerException.inDoubt(fault));
      }
    }

    @Override
    public void failed(long id, NoAnswerException why) {
      fail(id, why);
    }

    @Override
    public void ended(String why) {
      if (endedBy.compareAndSet(null, why)) {
        failAll();
        listener.ended(why);
      }
    }

    private void answered(Message answer, long related) {
      Exchange exchange = remove(number(answer.id()));
      if (exchange == null) {
        if (answer.id() == null) {
          String fault = "the server refused a message: " + answer.errorText();
          warnings.accept(fault);
          fail(related, NoAnswerException.inDoubt(fault));
        }
        return;
      }
      Object id = exchange.request.id();
      Map<String, @Nullable Object> meta = Json.object(answer.result(), "_meta");
      exchange
          .answer()
          .complete(
              meta.containsKey(Message.SUBSCRIPTION)
                  ? Message.result(
                      id,
                      Json.with(
                          answer.result(), "_meta", Json.with(meta, Message.SUBSCRIPTION, id)))
                  : answer.withId(id));
    }

    private void progressed(Message progress) {
      Matcher token = OWN_TOKEN.matcher(String.valueOf(progress.params().get(PROGRESS_TOKEN)));
      if (!token.matches()) {
        return;
      }
      Object clients;
      try {
        clients = StrictJson.value(token.group(2).getBytes(UTF_8), JsonLimits.DEFAULT);
      } catch (FormatException notOurs) {
        return;
      }
      Exchange about = pending.get(Long.parseLong(token.group(1)));
      if (about != null) {
        about.heard();
      }
      notified(progress.withParam(PROGRESS_TOKEN, clients), about);
    }

    private void notified(Message message, @Nullable Exchange about) {
      Exchange cancelled =
          message.method().equals("notifications/cancelled")
              ? pending.get(number(message.params().get("requestId")))
              : null;
      // In the stateless protocol the server has no requests, and this is how it ends one of ours.
      if (cancelled != null && cancelled.request.isStateless()) {
        fail(cancelled.id, NoAnswerException.inDoubt("the server cancelled the request"));
      } else {
        listener.received(message, about == null ? other -> false : about.relay);
      }
    }
  }
}
