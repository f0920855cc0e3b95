package dev.boundpermit.server.mcp;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A request of the client's, which is answered at most once, and not at all once it is cancelled.
 */
final class ClientRequest {
  final Message message;
  final ClientStream stream;

  /** Completes with the cause when the client cancels. */
  final CompletableFuture<String> cancelled = new CompletableFuture<>();

  /** Completes when the answer has been written or given up, with whether it was written. */
  final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private final AtomicBoolean isOver = new AtomicBoolean();

  ClientRequest(Message message, ClientStream stream) {
    this.message = message;
    this.stream = stream;
  }

  Object id() {
    return Objects.requireNonNull(message.id());
  }

  boolean isOver() {
    return isOver.get();
  }

  boolean isWaiting() {
    return !isOver() && stream.isOpen();
  }

  /** Passes on a message that is about this request, and tells whether it could. */
  boolean relay(Message related) {
    return !isOver() && stream.send(related);
  }

  /** Sends the answer under this request's id, and then tells whether it was written. */
  @CanIgnoreReturnValue
  CompletionStage<Boolean> answer(Message answer) {
    return isOver.getAndSet(true)
        ? CompletableFuture.completedFuture(false)
        : finish(answer.withId(message.id()));
  }

  /** Sends the answer, and waits to tell whether it was written. */
  boolean deliver(Message answer) {
    return answer(answer).toCompletableFuture().join();
  }

  void refuse(RpcException why) {
    answer(why.answerTo(null));
  }

  /** Ends the request with no answer, and returns false if it was over already. */
  @CanIgnoreReturnValue
  boolean cancel() {
    if (isOver.getAndSet(true)) {
      return false;
    }
    finish(null);
    cancelled.complete("the client cancelled the call");
    return true;
  }

  @CanIgnoreReturnValue
  private CompletionStage<Boolean> finish(@Nullable Message answer) {
    return stream.finish(answer).whenComplete((written, e) -> finished.complete(written));
  }
}
