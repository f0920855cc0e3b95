package dev.boundpermit.server.mcp.upstream;

import static dev.boundpermit.core.internal.io.Uninterruptibles.uninterruptibly;
import static java.util.Objects.requireNonNullElse;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.mcp.wire.EventReader;
import dev.boundpermit.server.mcp.wire.LineReader;
import dev.boundpermit.server.mcp.wire.McpHeaders;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.Outline;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;

/** A server that speaks Streamable HTTP. Each of its streams is read by a thread of its own. */
final class HttpLink implements Link {
  /** With these a server refuses a request before it looks at the method. */
  private static final Set<Integer> REFUSALS = Set.of(400, 401, 403, 404, 405, 406, 413, 415, 429);

  private static final Duration ACCEPT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration BRIEF_TIMEOUT = Duration.ofSeconds(2);
  private static final int MOST_FAILED_RESUMPTIONS = 3;

  private final HttpRequests requests;
  private final int maxBytes;
  private final Listener listener;
  private final ExecutorService readers =
      Executors.newCachedThreadPool(DaemonThreads.named("mcp-http"));

  /** The streams that are still wanted. The session's own has the key {@link #UNRELATED}. */
  private final Map<Long, Request> streams = new ConcurrentHashMap<>();

  /** Later messages need the session's id and version, so they wait for this. */
  private volatile CompletableFuture<Boolean> handshake = CompletableFuture.completedFuture(true);

  private volatile long handshakeId = -1;

  HttpLink(HttpRequests requests, int maxBytes, Listener listener) {
    this.requests = requests;
    this.maxBytes = maxBytes;
    this.listener = listener;
  }

  @Override
  public void request(long id, Message request, Map<String, String> headers) {
    await(handshake, ACCEPT_TIMEOUT);
    if (request.method().equals("initialize")) {
      handshake = new CompletableFuture<>();
      handshakeId = id;
    }
    Request post = requests.post(request, headers);
    streams.put(id, post);
    readers.execute(() -> listener.failed(id, exchange(id, post, request.isStateless())));
  }

  @Override
  public void tell(Message message) {
    await(handshake, ACCEPT_TIMEOUT);
    send(requests.post(message, Map.of()), ACCEPT_TIMEOUT);
    if (message.method().equals("notifications/initialized")) {
      listen();
    }
  }

  @Override
  public void cancel(long id, boolean stateless) {
    if (stateless) {
      release(id);
    } else {
      readers.execute(() -> Link.super.cancel(id, false));
    }
  }

  @Override
  public void release(long id) {
    Request stream = streams.remove(id);
    if (stream != null) {
      var unused = stream.abort(new IOException("the stream was closed"));
    }
    if (id == handshakeId) {
      handshake.complete(true);
    }
  }

  @Override
  public void close() {
    streams.keySet().forEach(this::release);
    if (requests.hasSession()) {
      send(requests.delete(), BRIEF_TIMEOUT);
    }
  }

  /**
   * Reads all that the server says to a request, and returns what is wrong if that was no answer.
   */
  private NoAnswerException exchange(long id, Request post, boolean stateless) {
    AtomicBoolean begun = new AtomicBoolean();
    InputStreamResponseListener reply = new InputStreamResponseListener();
    post.onRequestBegin(unused -> begun.set(true)).send(reply);
    EventReader events = new EventReader(maxBytes);
    String fault = "the server closed the stream without an answer";
    try (InputStream body = reply.getInputStream()) {
      Response head = reply.get(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
      if (id == handshakeId) {
        requests.openSession(head);
      }
      if (!isEventStream(head)) {
        return readWhole(id, head, body, post.getHeaders().contains(McpHeaders.SESSION));
      }
      events.read(body, receiverFor(id));
    } catch (IOException | ExecutionException | InterruptedException | TimeoutException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      String why = Text.shorten(requireNonNullElse(cause.getMessage(), cause.toString()));
      if (!begun.get() || cause instanceof SSLHandshakeException) {
        return NoAnswerException.notRun("the server could not be reached: " + why);
      }
      fault = "the connection to the server broke: " + why;
    }
    // A server may close a stream at any time, and expect to be asked for the rest.
    int failures = 0;
    while (!stateless
        && !events.lastEventId().isEmpty()
        && failures < MOST_FAILED_RESUMPTIONS
        && pause(id, events)) {
      failures = readStream(id, events, () -> {}) == 200 ? 0 : failures + 1;
    }
    return NoAnswerException.inDoubt(fault);
  }

  private NoAnswerException readWhole(long id, Response head, InputStream body, boolean inSession)
      throws IOException {
    int status = head.getStatus();
    byte[] bytes = body.readNBytes(maxBytes + 1);
    String fault = "the server answered with HTTP status " + status;
    if (status == 404 && inSession) {
      String ended = "the server has ended the session";
      listener.failed(id, NoAnswerException.notRun(ended));
      listener.ended(ended);
    } else if (bytes.length > maxBytes) {
      receiverFor(id).unreadable(LineReader.tooLarge(maxBytes), new Outline());
    } else if (status == 200) {
      LineReader.parse(bytes, receiverFor(id));
    } else {
      try {
        Message error = Message.parse(bytes);
        if (error.isError() && status < 500 && BigInteger.valueOf(id).equals(error.id())) {
          receiverFor(id).received(error);
        } else if (error.isError()) {
          fault += " and " + error.errorText();
        }
      } catch (RpcException notAMessage) {
        // The status is all that is known.
      }
    }
    return REFUSALS.contains(status)
        ? NoAnswerException.notRun(fault)
        : NoAnswerException.inDoubt(fault);
  }

  /** Keeps the session's own stream open, unless the server has none. */
  private void listen() {
    if (streams.putIfAbsent(UNRELATED, requests.get("")) != null) {
      return;
    }
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    readers.execute(
        () -> {
          EventReader events = new EventReader(maxBytes);
          int status;
          do {
            status = readStream(UNRELATED, events, () -> answered.complete(true));
          } while ((status == 0 || status == 200 || status == 409 || status >= 500)
              && pause(UNRELATED, events));
        });
    // A server drops what it would send on this stream while it is not open.
    await(answered, BRIEF_TIMEOUT);
  }

  /** Opens a stream with GET and reads it to its end. Returns the status, or 0 if there is none. */
  private int readStream(long id, EventReader events, Runnable answered) {
    Request get = requests.get(events.lastEventId());
    InputStreamResponseListener reply = new InputStreamResponseListener();
    int status = 0;
    if (streams.replace(id, get) != null) {
      get.send(reply);
      try (InputStream body = reply.getInputStream()) {
        Response head = reply.get(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        answered.run();
        status = head.getStatus() == 200 && !isEventStream(head) ? 405 : head.getStatus();
        if (status == 200) {
          events.read(body, receiverFor(id));
        }
      } catch (IOException | ExecutionException | InterruptedException | TimeoutException broken) {
        answered.run();
      }
    }
    return status;
  }

  private LineReader.Receiver receiverFor(long id) {
    LineReader.Receiver next = listener.receiverFor(id);
    return new LineReader.Receiver() {
      @Override
      public void received(Message message) {
        if (id == handshakeId && message.isResponse()) {
          requests.agreeOn(message.result().get("protocolVersion"));
        }
        next.received(message);
      }

      @Override
      public void unreadable(RpcException why, Outline outline) {
        next.unreadable(why, outline);
      }
    };
  }

  /** Waits as the server asked, and tells whether the stream is still wanted. */
  private boolean pause(long id, EventReader events) {
    if (streams.containsKey(id)) {
      await(new CompletableFuture<>(), events.retry());
    }
    return streams.containsKey(id);
  }

  private static boolean isEventStream(Response head) {
    String type = requireNonNullElse(head.getHeaders().get("Content-Type"), "");
    return head.getStatus() == 200 && Text.lowerAscii(type).startsWith(McpHeaders.EVENT_STREAM);
  }

  /** Sends what has no answer. If the server is gone, the next request says so. */
  private static void send(Request request, Duration timeout) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    request.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS).send(result -> done.complete(true));
    await(done, timeout);
  }

  private static void await(Future<?> event, Duration timeout) {
    try {
      var unused = uninterruptibly(event, timeout);
    } catch (ExecutionException | TimeoutException notYet) {
      // The caller goes on either way.
    }
  }
}
