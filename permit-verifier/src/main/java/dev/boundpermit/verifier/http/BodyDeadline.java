package dev.boundpermit.verifier.http;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The time by which one body must have arrived. The servlet API cannot end a blocked read, and
 * Tomcat ignores an interrupt, so another thread sends the 408 while the read goes on.
 */
final class BodyDeadline {
  private final Duration timeout;
  private final CompletableFuture<Boolean> timer = new CompletableFuture<>();

  /** Held while the 408 is written, so that the response never has two users. */
  private final ReentrantLock writing = new ReentrantLock();

  private boolean isStarted;
  private long dueNanos;
  private boolean isCancelled;
  private boolean isAnswered;

  BodyDeadline(Duration timeout) {
    this.timeout = timeout;
  }

  /** Starts the time when the gate begins to wait, since its own work is not the sender's fault. */
  void start() {
    isStarted = true;
    dueNanos = System.nanoTime() + timeout.toNanos();
  }

  boolean isStarted() {
    return isStarted;
  }

  boolean hasPassed() {
    return isStarted && System.nanoTime() - dueNanos > 0;
  }

  /** The caller must leave the response alone until it has called {@link #cancel}. */
  void answerWhenDue(BodySource source) {
    var unused =
        timer
            .completeOnTimeout(true, dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
            .thenAccept(
                isDue -> {
                  if (isDue) {
                    // The write may block, and the timer's thread is the whole JVM's.
                    DaemonThreads.start("body-timeout", () -> answer(source));
                  }
                });
  }

  /** Returns true if it is too late, because the 408 has been sent. */
  boolean cancel() {
    timer.complete(false);
    writing.lock();
    try {
      isCancelled = true;
      return isAnswered;
    } finally {
      writing.unlock();
    }
  }

  private void answer(BodySource source) {
    writing.lock();
    try {
      if (!isCancelled) {
        isAnswered = true;
        source.answerEarly(GateResponse.of(UnreadableRequest.TOO_SLOW.response()));
      }
    } catch (IOException | IllegalStateException e) {
      GateReporter.LOG.log(System.Logger.Level.DEBUG, "a slow sender has gone", e);
    } finally {
      writing.unlock();
    }
  }
}
