package dev.boundpermit.server.mcp.upstream;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.server.mcp.wire.Message;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** One request to the server, until it is answered. */
public final class Exchange {
  final long id;

  /** The request as it was given, with the client's own id. */
  final Message request;

  /** Takes what the server says about the request, and tells whether it could be passed on. */
  final Predicate<Message> relay;

  private final CompletableFuture<Message> answer = new CompletableFuture<>();
  private volatile long lastHeard = System.nanoTime();

  Exchange(long id, Message request, Predicate<Message> relay) {
    this.id = id;
    this.request = request;
    this.relay = relay;
  }

  /** Gives the answer under the request's own id, or fails with {@link NoAnswerException}. */
  public CompletableFuture<Message> answer() {
    return answer;
  }

  /** Waits for the answer, until the server has shown no progress for this long. */
  public Message await(Duration silence) throws NoAnswerException {
    return await(silence, new CompletableFuture<>());
  }

  /** Waits for the answer, but only until {@code stop} completes with a reason. */
  public Message await(Duration silence, CompletableFuture<String> stop) throws NoAnswerException {
    CompletableFuture<Object> either = CompletableFuture.anyOf(answer, stop);
    while (true) {
      Duration left = silence.minusNanos(System.nanoTime() - lastHeard);
      try {
        Object first = Uninterruptibles.uninterruptibly(either, left);
        if (first instanceof Message message) {
          return message;
        }
        throw NoAnswerException.inDoubt(first.toString());
      } catch (ExecutionException e) {
        throw (NoAnswerException) requireNonNull(e.getCause());
      } catch (TimeoutException e) {
        if (left.isNegative()) {
          throw NoAnswerException.inDoubt(
              "the server did not answer within " + silence.toSeconds() + " s");
        }
      }
    }
  }

  void heard() {
    lastHeard = System.nanoTime();
  }
}
