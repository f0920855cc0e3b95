package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_PARAMS;

import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a session. A task is a call whose result the client fetches later, by an id. The
 * client can name only those that a permitted call started, and those that the gateway made.
 */
final class Tasks implements AutoCloseable {
  private static final int MOST_KEPT = 1000;
  private static final int MOST_OWN = 100;

  /** A task that is complete from the start, and that the server knows nothing of. */
  private record OwnTask(Map<String, @Nullable Object> status, Message answer) {}

  private final Map<String, ServerTask> running = new ConcurrentHashMap<>();
  private final Map<String, Boolean> finished = new LinkedHashMap<>();
  private final Map<String, OwnTask> own = new LinkedHashMap<>();

  /** Wraps an answer of the gateway's, for a client that can read nothing but a task. */
  synchronized Message asTask(Message answer) {
    String id = UUID.randomUUID().toString();
    String now = Instant.now().toString();
    // Clients do not fetch the result of a task that has failed, and a model would not read it.
    Map<String, @Nullable Object> status =
        members(
            "taskId",
            id,
            "status",
            "completed",
            "createdAt",
            now,
            "lastUpdatedAt",
            now,
            "ttl",
            null);
    keep(own, id, new OwnTask(status, answer), MOST_OWN);
    return Message.result(null, members("task", status));
  }

  void started(ServerTask task) {
    running.put(task.id, task);
  }

  synchronized void finished(ServerTask task) {
    keep(finished, task.id, true, MOST_KEPT);
    running.remove(task.id, task);
  }

  boolean isAnyRunning() {
    return !running.isEmpty();
  }

  /**
   * Answers a request about a task, or throws {@link RpcException}.
   *
   * @param forward sends the request to the server, and hands its answer on
   */
  void handle(ClientRequest request, Consumer<Consumer<Message>> forward) {
    Message asked = request.message;
    String id = asked.params().get("taskId") instanceof String text ? text : "";
    if (asked.params().keySet().stream().filter(name -> TwinNames.alike(name, "taskId")).count()
        > 1) {
      throw new RpcException(INVALID_PARAMS, "taskId is given twice, in different spellings");
    }
    OwnTask ours;
    ServerTask task;
    synchronized (this) {
      ours = own.get(id);
      task = running.get(id);
      if (ours == null && task == null && !finished.containsKey(id)) {
        throw new RpcException(INVALID_PARAMS, "no permitted call has the task " + quote(id));
      }
    }
    if (ours != null) {
      request.answer(
          switch (asked.method()) {
            case "tasks/get" -> Message.result(null, ours.status);
            case "tasks/result" -> ours.answer;
            default -> throw new RpcException(INVALID_PARAMS, "the task is complete");
          });
    } else if (task == null) {
      forward.accept(request::answer);
    } else {
      forward.accept(answer -> task.pass(asked.method(), answer, () -> request.answer(answer)));
    }
  }

  /** Passes a notification on, after the report if it carries a task's outcome. */
  void observe(Message notification, Supplier<CompletionStage<Boolean>> send) {
    ServerTask task =
        notification.method().equals("notifications/tasks")
            ? running.get(String.valueOf(notification.params().get("taskId")))
            : null;
    if (task == null) {
      var unused = send.get();
    } else {
      task.pass("tasks/get", Message.result(null, notification.params()), send);
    }
  }

  @Override
  public void close() {
    running.values().forEach(ServerTask::abandon);
  }

  private static <T> void keep(Map<String, T> latest, String id, T value, int most) {
    latest.put(id, value);
    if (latest.size() > most) {
      latest.remove(latest.keySet().iterator().next());
    }
  }
}
