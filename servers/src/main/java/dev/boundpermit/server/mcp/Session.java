package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INTERNAL_ERROR;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_REQUEST;
import static dev.boundpermit.server.mcp.wire.RpcException.METHOD_NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.server.mcp.upstream.Exchange;
import dev.boundpermit.server.mcp.upstream.ServerConnection;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins a client to one connection to the server. A message reaches the server only if its method
 * is listed here, since any other might run a tool.
 */
final class Session implements ServerConnection.Listener, AutoCloseable {
  private static final String LISTEN = "subscriptions/listen";
  private static final String TOOLS_CHANGED = "notifications/tools/list_changed";
  private static final int MOST_UNANSWERED = 1024;

  private static final Set<String> UNGOVERNED =
      Set.of(
          "ping",
          "logging/setLevel",
          "completion/complete",
          "prompts/list",
          "prompts/get",
          "resources/list",
          "resources/templates/list",
          "resources/read",
          "resources/subscribe",
          "resources/unsubscribe",
          "tasks/list",
          LISTEN);
  private static final Set<String> NOTIFICATIONS =
      Set.of(
          "notifications/initialized",
          "notifications/progress",
          "notifications/roots/list_changed",
          "notifications/tasks/status");

  final Gateway gateway;
  final ServerConnection server;
  final ToolCatalog tools;
  final Continuations continuations = new Continuations();
  final Tasks tasks = new Tasks();
  final CrossedAnswers crossed = new CrossedAnswers();

  /** Completes with the cause when the server or the gateway ends the session. */
  final CompletableFuture<String> ended = new CompletableFuture<>();

  private final boolean isShared;
  private final Predicate<Message> unrelated;

  /** By their ids, or in a shared session, where two clients may choose one id, by themselves. */
  private final Map<Object, ClientRequest> requests = new ConcurrentHashMap<>();

  private final Set<Object> serverRequests = ConcurrentHashMap.newKeySet();
  private volatile boolean isInitialized;

  Session(Gateway gateway, boolean isShared, Predicate<Message> unrelated) {
    this.gateway = gateway;
    this.isShared = isShared;
    this.unrelated = unrelated;
    server = new ServerConnection(this, gateway::warn);
    tools = new ToolCatalog(gateway, server);
  }

  /** Starts to work on a request of the client's. */
  void request(ClientRequest request) {
    Object key = isShared ? request : request.id();
    if (requests
        .compute(key, (id, old) -> old == null || old.isOver() ? request : old)
        .equals(request)) {
      crossed.forget(key);
      var unused = request.finished.thenRun(() -> requests.remove(key, request));
      try {
        dispatch(request);
      } catch (RpcException e) {
        request.refuse(e);
      }
    } else {
      // Under that id, the client would take this for the answer to the first request.
      String fault = "the id " + JsonWriter.brief(key) + " is that of a request that is under way";
      var unused = request.stream.finish(Message.error(null, INVALID_REQUEST, fault));
    }
  }

  /** Takes a notification or a response of the client's, or throws {@link RpcException}. */
  void accept(Message message) {
    if (message.isResponse()) {
      if (message.id() != null && serverRequests.remove(message.id())) {
        server.tell(message);
      }
    } else if (message.method().equals("notifications/cancelled")) {
      Optional.ofNullable(message.params().get("requestId")).ifPresent(this::cancel);
    } else if (NOTIFICATIONS.contains(message.method())) {
      server.tell(message);
      isInitialized |= message.method().equals("notifications/initialized");
    } else {
      throw notPassedOn(message);
    }
  }

  /** Tells the server that the client's answer to one of its requests could not be read. */
  void unreadableResponse(@Nullable Object id, RpcException why) {
    if (id != null) {
      accept(why.answerTo(id));
    }
  }

  static RpcException notPassedOn(Message notification) {
    return new RpcException(
        INVALID_REQUEST,
        "a message with no id and the method "
            + quote(notification.method())
            + " is not passed on");
  }

  /** Completes when the requests that are now under way are over, apart from subscriptions. */
  CompletableFuture<Void> drained() {
    return CompletableFuture.allOf(
        requests.values().stream()
            .filter(request -> !request.message.method().equals(LISTEN))
            .map(request -> request.finished)
            .toArray(CompletableFuture<?>[]::new));
  }

  boolean isIdle() {
    return requests.isEmpty() && continuations.isEmpty() && !tasks.isAnyRunning();
  }

  /** Tells the client to list the tools again. */
  void toolsChanged() {
    Message changed = Message.notification(TOOLS_CHANGED, JsonValues.members());
    if (isInitialized) {
      var unused = unrelated.test(changed);
    }
    for (ClientRequest request : requests.values()) {
      Message asked = request.message;
      if (asked.method().equals(LISTEN)
          && Boolean.TRUE.equals(Json.at(asked.params(), "notifications", "toolsListChanged"))) {
        var unused = request.relay(changed.withMeta(Message.SUBSCRIPTION, asked.id()));
      }
    }
  }

  @Override
  public void received(Message message, Predicate<Message> relay) {
    if (message.method().equals(TOOLS_CHANGED)) {
      tools.changed();
    } else if (message.method().equals("notifications/cancelled")) {
      Optional.ofNullable(message.params().get("requestId")).ifPresent(serverRequests::remove);
    }
    if (!message.isRequest()) {
      tasks.observe(message, () -> CompletableFuture.completedFuture(pass(message, relay)));
      return;
    }
    Object id = requireNonNull(message.id());
    boolean mayAsk = !isShared && serverRequests.size() < MOST_UNANSWERED && serverRequests.add(id);
    if (!mayAsk || !pass(message, relay)) {
      serverRequests.remove(id);
      server.tell(Message.error(id, INTERNAL_ERROR, "the gateway cannot ask the client this"));
    }
  }

  @Override
  public void ended(String why) {
    ended.complete(why);
    DaemonThreads.start("mcp-stop", this::close);
  }

  @Override
  public void close() {
    ended.complete("the session was closed");
    continuations.close();
    server.close();
    tasks.close();
    gateway.closed(this);
  }

  private void cancel(Object id) {
    ClientRequest request = requests.get(id);
    if (request == null || !request.cancel()) {
      crossed.cancelled(id);
    }
  }

  private void dispatch(ClientRequest request) {
    String method = request.message.method();
    switch (method) {
      case "tools/call" -> call(request, ToolRequest.of(request.message));
      case "tools/list" ->
          gateway.work(request, () -> request.answer(tools.offer(request.message)));
      case "initialize", "server/discover" ->
          forward(request, answer -> request.answer(ToolCatalog.promiseChanges(answer)));
      case "tasks/get", "tasks/result", "tasks/update", "tasks/cancel" ->
          tasks.handle(request, onAnswer -> forward(request, onAnswer));
      default -> {
        if (!UNGOVERNED.contains(method)) {
          throw new RpcException(METHOD_NOT_FOUND, "the gateway does not pass on " + quote(method));
        }
        forward(request, request::answer);
      }
    }
  }

  private void call(ClientRequest request, ToolRequest call) {
    if (call.continues()) {
      continuations.resume(request, call);
    } else {
      gateway.work(request, new GovernedCall(this, request, call));
    }
  }

  private void forward(ClientRequest request, Consumer<Message> onAnswer) {
    Exchange exchange = server.send(request.message, Map.of(), request::relay);
    var unusedAnswer =
        exchange
            .answer()
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null) {
                    onAnswer.accept(answer);
                  } else {
                    request.refuse(
                        new RpcException(INTERNAL_ERROR, String.valueOf(failure.getMessage())));
                  }
                });
    var unusedCancellation =
        request.cancelled.thenRun(
            () -> {
              server.cancel(exchange);
              server.forget(exchange);
            });
  }

  /**
   * On standard output a server does not say which request a message is about. So a question or a
   * log line goes with any open request, which the client is sure to be reading.
   */
  private boolean pass(Message message, Predicate<Message> relay) {
    if (relay.test(message)) {
      return true;
    }
    boolean mayBeAboutARequest =
        message.isRequest() || message.method().equals("notifications/message");
    List<ClientRequest> open =
        requests.values().stream().filter(one -> !one.message.method().equals(LISTEN)).toList();
    // In a shared session, the others may be another client's.
    return (mayBeAboutARequest
            && (!isShared || open.size() == 1)
            && open.stream().anyMatch(request -> request.relay(message)))
        || unrelated.test(message);
  }
}
