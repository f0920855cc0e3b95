package dev.boundpermit.core.internal.io;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a health check on a thread of its own, under a deadline. Anyone may be able to ask for a
 * server's health, and a check writes to a disk, so callers share one attempt a second.
 * Thread-safe.
 */
public final class Probe {
  private static final long SHARED_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** One attempt that hangs for ever must not hide a recovery, and many must not use up threads. */
  private static final int MOST_RUNNING = 4;

  /** A check, which throws if it fails. */
  public interface Check {
    void run() throws Exception;
  }

  private record Attempt(long startedAt, CompletableFuture<Boolean> passed) {}

  private final String subject;
  private final Duration deadline;
  private final Check check;
  private final LongSupplier nanoTime;
  private final Semaphore running = new Semaphore(MOST_RUNNING);
  private @Nullable Attempt latest;

  /**
   * @param subject what is checked, as a message names it, such as "the store"
   */
  public Probe(String subject, Duration deadline, Check check) {
    this(subject, deadline, check, System::nanoTime);
  }

  Probe(String subject, Duration deadline, Check check, LongSupplier nanoTime) {
    this.subject = subject;
    this.deadline = deadline;
    this.check = check;
    this.nanoTime = nanoTime;
  }

  /** Returns what the check threw, or a {@link TimeoutException} that says what did not answer. */
  public Optional<Throwable> failure() {
    Attempt attempt = current();
    try {
      var unused =
          Uninterruptibles.uninterruptibly(
              attempt.passed(), deadline.minusNanos(nanoTime.getAsLong() - attempt.startedAt()));
      return Optional.empty();
    } catch (TimeoutException e) {
      return Optional.of(
          new TimeoutException(subject + " did not answer within " + deadline.toMillis() + " ms"));
    } catch (ExecutionException e) {
      return Optional.of(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private synchronized Attempt current() {
    long now = nanoTime.getAsLong();
    if (latest != null && (isShared(latest, now) || running.availablePermits() == 0)) {
      return latest;
    }
    Attempt attempt = new Attempt(now, new CompletableFuture<>());
    running.acquireUninterruptibly();
    try {
      DaemonThreads.start("probe", () -> run(attempt.passed()));
    } catch (OutOfMemoryError noThread) {
      running.release();
      throw noThread;
    }
    latest = attempt;
    return attempt;
  }

  private boolean isShared(Attempt attempt, long now) {
    long age = now - attempt.startedAt();
    return age < SHARED_NANOS || (!attempt.passed().isDone() && age < deadline.toNanos());
  }

  private void run(CompletableFuture<Boolean> passed) {
    try {
      check.run();
      passed.complete(true);
    } catch (Throwable e) {
      passed.completeExceptionally(e);
    } finally {
      running.release();
    }
  }
}
