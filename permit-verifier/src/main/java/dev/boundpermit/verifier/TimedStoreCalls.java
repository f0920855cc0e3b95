package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.QueuedConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Calls the store on the verifier's own threads. That way a store that hangs cannot hold a request
 * past the deadline, and no call joins a transaction that the caller's thread has open. Idle
 * threads end by themselves. A {@link QueuedConsumeStore} does most calls on its own threads.
 */
final class TimedStoreCalls {
  private static final int THREADS = 64;
  private static final int MAX_WAITING = 100_000;

  private final ConsumeStore store;
  private final Duration deadline;
  private final Clock clock;
  private final Probe writable;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          DaemonThreads.named("store"));

  TimedStoreCalls(ConsumeStore store, Duration deadline, Clock clock) {
    this.store = store;
    this.deadline = deadline;
    this.clock = clock;
    writable = new Probe("the store", deadline, () -> store.checkWritable(clock.instant()));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Tells whether the store may purge this record before a call that starts now has reached it. */
  boolean mayPurge(Reservation reservation) {
    // From the expiry on, which leaves a minute for the call and for another node's clock.
    return reservation.readOnly() && clock.instant().isAfter(reservation.expiresAt());
  }

  ConsumeStore store() {
    return store;
  }

  /**
   * Makes a call that does no harm if it finishes after the deadline. Any failure is a {@link
   * ConsumeStoreException}.
   */
  <T> T call(Function<ConsumeStore, T> work) {
    return call(work, dueNanos());
  }

  /** Completes a record, as {@link #call} would. */
  boolean complete(String key, Completion completion) {
    long due = dueNanos();
    try {
      Optional<Boolean> done =
          store instanceof QueuedConsumeStore queued
              ? await(queued.queueComplete(key, completion), due)
              : Optional.empty();
      return done.orElseGet(() -> call(alone -> alone.complete(key, completion), due));
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  private <T> T call(Function<ConsumeStore, T> work, long due) {
    try {
      return isInMemory()
          ? work.apply(store)
          : await(CompletableFuture.supplyAsync(() -> work.apply(store), threads), due);
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  /** Does the same for a call that returns nothing. */
  void run(Consumer<ConsumeStore> work) {
    var unused =
        call(
            store -> {
              work.accept(store);
              return true;
            });
  }

  /** Throws a {@link ConsumeStoreException} if the store could not reserve a permit now. */
  void checkWritable() {
    Optional<Throwable> cause = writable.failure();
    if (cause.orElse(null) instanceof TimeoutException late) {
      throw new ConsumeStoreException(Objects.toString(late.getMessage()), late);
    } else if (cause.isPresent()) {
      throw failure(cause.get());
    }
  }

  /**
   * Reserves a permit. Past the deadline the call is interrupted, or never started.
   *
   * @param onUncertain runs if the call may have written a record without the caller learning of it
   */
  ReserveResult reserve(Reservation reservation, Runnable onUncertain) {
    if (isInMemory()) {
      return reserveNow(reservation);
    }
    long due = dueNanos();
    Optional<ReserveResult> result =
        store instanceof QueuedConsumeStore queued && !reservation.isClose()
            ? awaitReservation(queued.queueReserve(reservation), due, onUncertain)
            : Optional.empty();
    return result.orElseGet(() -> reserveOnOwnThread(reservation, due, onUncertain));
  }

  private Optional<ReserveResult> awaitReservation(
      CompletableFuture<Optional<ReserveResult>> answer, long due, Runnable onUncertain) {
    try {
      return await(answer, due);
    } catch (ConsumeStoreException e) {
      if (!answer.cancel(false)) {
        var unused =
            answer.whenComplete(
                (late, failure) -> {
                  if (failure != null || late.orElse(null) instanceof ReserveResult.Granted) {
                    onUncertain.run();
                  }
                });
      }
      throw e;
    }
  }

  private ReserveResult reserveOnOwnThread(
      Reservation reservation, long due, Runnable onUncertain) {
    CompletableFuture<ReserveResult> answer = new CompletableFuture<>();
    FutureTask<Boolean> task =
        new FutureTask<>(() -> attempt(reservation, answer, onUncertain), true);
    threads.execute(task);
    try {
      return await(answer, due);
    } catch (ConsumeStoreException e) {
      if (answer.cancel(false)) {
        task.cancel(true);
        threads.remove(task);
      } else if (!answer.isCompletedExceptionally()) {
        return answer.join();
      }
      throw e;
    }
  }

  private void attempt(
      Reservation reservation, CompletableFuture<ReserveResult> answer, Runnable onUncertain) {
    try {
      ReserveResult result = reserveNow(reservation);
      if (!answer.complete(result) && result instanceof ReserveResult.Granted) {
        onUncertain.run();
      }
    } catch (Throwable failure) {
      answer.completeExceptionally(failure);
      onUncertain.run();
    }
  }

  private ReserveResult reserveNow(Reservation reservation) {
    return reservation.isClose() ? store.reserveToClose(reservation) : store.reserve(reservation);
  }

  private long dueNanos() {
    return System.nanoTime() + deadline.toNanos();
  }

  private boolean isInMemory() {
    return store instanceof MemoryConsumeStore;
  }

  /** An interrupt does not end the wait: a thread that is being stopped must store what it did. */
  private <T> T await(CompletableFuture<T> answer, long due) {
    try {
      return Uninterruptibles.uninterruptibly(answer, Duration.ofNanos(due - System.nanoTime()));
    } catch (TimeoutException e) {
      throw new ConsumeStoreException(
          "the store did not answer within " + deadline.toMillis() + " ms", e);
    } catch (ExecutionException e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private static ConsumeStoreException failure(Throwable cause) {
    return cause instanceof ConsumeStoreException known
        ? known
        : new ConsumeStoreException(cause.toString(), cause);
  }
}
