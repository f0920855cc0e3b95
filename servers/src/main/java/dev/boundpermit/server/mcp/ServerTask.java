package dev.boundpermit.server.mcp;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.server.mcp.upstream.NoAnswerException;
import dev.boundpermit.server.mcp.upstream.ServerConnection;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A permitted call that the server runs as a task. The gateway asks for its state too, so that the
 * outcome is reported even if the client never fetches it.
 */
final class ServerTask {
  private static final Duration LEAST_POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_POLL_INTERVAL = Duration.ofSeconds(30);

  /** After this a result counts as not delivered, and the same call, sent again, gets it. */
  private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

  final String id;

  private final ServerConnection server;
  private final Message call;
  private final Duration pollInterval;

  /** Gives the call's answer, or fails with {@link NoAnswerException}. */
  private final CompletableFuture<Message> outcome = new CompletableFuture<>();

  private final CompletableFuture<Boolean> reported = new CompletableFuture<>();
  private final CompletableFuture<Boolean> fetched = new CompletableFuture<>();

  private ServerTask(String id, ServerConnection server, Message call, Duration pollInterval) {
    this.id = id;
    this.server = server;
    this.call = call;
    this.pollInterval = pollInterval;
  }

  /** Returns the task that an answer announces, if it announces one. */
  static Optional<ServerTask> in(Message answer, ToolRequest call, ServerConnection server) {
    Map<String, @Nullable Object> result = answer.result();
    Map<String, @Nullable Object> task =
        "task".equals(result.get("resultType")) ? result : Json.object(result, "task");
    if (!(task.get("taskId") instanceof String id)) {
      return Optional.empty();
    }
    long millis =
        task.getOrDefault("pollIntervalMs", task.get("pollInterval")) instanceof Number asked
            ? asked.longValue()
            : 0;
    millis =
        Math.max(
            LEAST_POLL_INTERVAL.toMillis(), Math.min(millis, LONGEST_POLL_INTERVAL.toMillis()));
    return Optional.of(new ServerTask(id, server, call.message(), Duration.ofMillis(millis)));
  }

  /** Waits for the call's answer, for as long as the server says that it is working on it. */
  Message await(Duration timeout) throws NoAnswerException {
    long lastHeard = System.nanoTime();
    while (true) {
      try {
        return Uninterruptibles.uninterruptibly(outcome, pollInterval);
      } catch (ExecutionException e) {
        throw (NoAnswerException) requireNonNull(e.getCause());
      } catch (TimeoutException stillWorking) {
        try {
          poll(timeout);
          lastHeard = System.nanoTime();
        } catch (NoAnswerException e) {
          if (System.nanoTime() - lastHeard > timeout.toNanos()) {
            outcome.completeExceptionally(e);
          }
        }
      }
    }
  }

  /**
   * Sends the client an answer about this task, after the report if it shows how the task ended.
   */
  void pass(String method, Message answer, Supplier<CompletionStage<Boolean>> send) {
    if (!takeOutcome(method, answer)) {
      var unused = send.get();
      return;
    }
    var unused =
        reported
            .thenCompose(done -> send.get())
            .thenAccept(
                written -> {
                  if (written) {
                    fetched.complete(true);
                  }
                });
  }

  /** Lets the client have the outcome, and waits to tell whether it came for it. */
  boolean deliver(boolean isKnown) {
    reported.complete(true);
    try {
      return isKnown && Uninterruptibles.uninterruptibly(fetched, FETCH_TIMEOUT);
    } catch (ExecutionException | TimeoutException neverFetched) {
      return false;
    }
  }

  void abandon() {
    outcome.completeExceptionally(NoAnswerException.inDoubt("the session ended during its task"));
    fetched.complete(false);
  }

  private void poll(Duration timeout) throws NoAnswerException {
    Map<String, @Nullable Object> params = call.paramsLikeThis("taskId", id);
    Message state = server.ask("tasks/get", params, timeout);
    if (state.isError()) {
      outcome.completeExceptionally(
          NoAnswerException.inDoubt("the server no longer knows the call's task"));
    } else if (!takeOutcome("tasks/get", state)
        && "completed".equals(state.result().get("status"))) {
      Message answer = server.ask("tasks/result", params, timeout);
      if (!takeOutcome("tasks/result", answer)) {
        outcome.completeExceptionally(
            NoAnswerException.inDoubt("the server did not give the result of the call's task"));
      }
    }
  }

  /**
   * Takes the outcome from an answer, and tells whether it had one. An error has none, because it
   * may be about the request and not about the task.
   */
  private boolean takeOutcome(String method, Message answer) {
    Map<String, @Nullable Object> state = answer.result();
    Object status = state.get("status");
    if (answer.isError()) {
      return false;
    } else if (method.equals("tasks/result")) {
      outcome.complete(answer);
    } else if ("completed".equals(status) && state.get("result") instanceof Map) {
      outcome.complete(answer.withResult(Json.object(state, "result")));
    } else if ("failed".equals(status)) {
      Object why =
          state.containsKey("error")
              ? Json.at(state, "error", "message")
              : state.get("statusMessage");
      outcome.complete(
          Message.error(
              null,
              RpcException.INTERNAL_ERROR,
              why instanceof String text ? text : "the call's task failed"));
    } else if ("cancelled".equals(status)) {
      outcome.completeExceptionally(NoAnswerException.inDoubt("the call's task was cancelled"));
    } else {
      return false;
    }
    return true;
  }
}
