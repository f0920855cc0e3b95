package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The logic that the SQL and Redis stores share: retention, purging, and the guard against lost
 * records.
 */
public final class DurableStore {
  private final DurableRecords records;
  private final Duration retention;
  private final Clock clock;
  private final LossGuard guard;
  private final Maintenance maintenance;
  private final @Nullable BatchQueue batches;
  private final Duration timeout;

  /**
   * @param isFirstStart whether the user vouches that no store came before this one
   */
  DurableStore(
      DurableRecords records,
      Duration retention,
      Duration timeout,
      Clock clock,
      boolean isFirstStart) {
    // The database has its own timeouts, which name the cause, so they get the chance to end first.
    this.timeout = timeout.multipliedBy(2).plusSeconds(1);
    this.records = records;
    this.retention = retention;
    this.clock = clock;
    guard = new LossGuard(records, clock, isFirstStart);
    maintenance = new Maintenance(clock, this::maintain);
    batches =
        records.batchesAtOnce() == 0 ? null : new BatchQueue(guard::send, records.batchesAtOnce());
  }

  /** Returns stored bytes without the response's body. Damaged ones are left for an operator. */
  public static byte[] withoutBody(byte[] completion) {
    try {
      return Maintenance.afterExpiry(Completion.decode(completion)).encode();
    } catch (ConsumeStoreException damaged) {
      return completion;
    }
  }

  /** Looks for a loss now, and from now on in the background, where it also drops bodies. */
  void startMaintenance() {
    try {
      guard.check();
    } catch (ConsumeStoreException notYet) {
      // A failover may be under way. Every reservation checks for itself.
    }
    maintenance.start();
  }

  public void stopMaintenance() {
    maintenance.stop();
  }

  public ReserveResult reserve(Reservation reservation) {
    // A reservation whose caller has stopped waiting would use its permit up for nothing.
    return await(queueReserve(reservation), !Thread.currentThread().isInterrupted())
        .orElseGet(() -> guard.reserve(reservation, keepUntil(reservation)));
  }

  /** An interrupt does not end the wait: a thread that is being stopped must store what it did. */
  public boolean complete(String key, Completion completion) {
    return await(queueComplete(key, completion), false)
        .orElseGet(() -> records.complete(key, completion));
  }

  /** Does what {@code QueuedConsumeStore.queueReserve} says. */
  public CompletableFuture<Optional<ReserveResult>> queueReserve(Reservation reservation) {
    if (!reservation.isClose()) {
      maintenance.follow(reservation);
    }
    return batches == null
        ? CompletableFuture.completedFuture(Optional.empty())
        : batches.add(
            new Batch.Reserve(
                reservation, keepUntil(reservation), guard.conditionsOf(reservation)));
  }

  /** Does what {@code QueuedConsumeStore.queueComplete} says. */
  public CompletableFuture<Optional<Boolean>> queueComplete(String key, Completion completion) {
    return batches == null
        ? CompletableFuture.completedFuture(Optional.empty())
        : batches.add(new Batch.Complete(key, completion));
  }

  /** Waits for a call that has started, however long that takes, since it may be committed. */
  private <T> Optional<T> await(CompletableFuture<Optional<T>> answer, boolean endsOnInterrupt) {
    try {
      while (true) {
        try {
          return endsOnInterrupt
              ? answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS)
              : Uninterruptibles.uninterruptibly(answer, timeout);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          if (answer.cancel(false)) {
            throw new ConsumeStoreException("nobody waits for this reservation any more", e);
          }
          endsOnInterrupt = false;
        } catch (TimeoutException e) {
          if (answer.cancel(false)) {
            throw new ConsumeStoreException(
                "the database was busy, locked or out of reach for " + timeout.toMillis() + " ms",
                e);
          }
        }
      }
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw cause instanceof RuntimeException unchecked
          ? unchecked
          : new ConsumeStoreException(cause.toString(), cause);
    }
  }

  private long keepUntil(Reservation reservation) {
    return Math.max(reservation.keepUntil().getEpochSecond(), keepUntil(reservation.reservedAt()));
  }

  /** Returns the last second through which a record that is resolved now is kept. */
  public long keepUntil(Instant resolvedAt) {
    return resolvedAt.plus(retention).getEpochSecond();
  }

  /** Does what {@code ConsumeStore.checkWritable} says. It purges at most one batch. */
  public void checkWritable(Instant now, int batchSize) {
    guard.check();
    try {
      records.probeWrite();
    } catch (ConsumeStoreException perhapsFull) {
      if (records.purge(now, batchSize) == 0) {
        throw perhapsFull;
      }
      records.probeWrite();
    }
  }

  public void markRestored() {
    guard.markRestored();
  }

  /** Does what {@code ConsumeStore.reserveToClose} says. */
  public ReserveResult reserveToClose(Reservation reservation) {
    if (!reservation.isClose()) {
      throw new IllegalArgumentException("the reservation is not that of a close");
    }
    return reserve(reservation);
  }

  public void markUnprotected() {
    records.setUnprotectedThrough(Long.MAX_VALUE);
  }

  public void markProtected() {
    records.setUnprotectedThrough(LossGuard.timeOfLoss(clock));
  }

  public Optional<Instant> unprotectedUntil() {
    long second = records.unprotectedThrough();
    return second == Long.MIN_VALUE
        ? Optional.empty()
        : Optional.of(second == Long.MAX_VALUE ? Instant.MAX : Instant.ofEpochSecond(second));
  }

  /** Does what {@code ConsumeStore.purge} says, this many records at a time. */
  public long purge(Instant now, int batchSize) {
    long removed = Maintenance.purgeInBatches(batchSize, most -> records.purge(now, most));
    dropBodies(now);
    return removed;
  }

  /** Drops the body of every response that no repeat can fetch at this time. */
  private void dropBodies(Instant now) {
    long expiredBefore = now.minus(PermitFormat.MAX_CLOCK_SKEW).getEpochSecond();
    while (records.dropBodies(expiredBefore)) {
      // A few at a time, so that no request waits long behind them.
    }
  }

  private void maintain(Optional<Instant> now) {
    guard.check();
    now.ifPresent(this::dropBodies);
  }
}
