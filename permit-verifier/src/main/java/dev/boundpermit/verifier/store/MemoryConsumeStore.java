package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.internal.store.Maintenance;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * A store for tests and demos. <b>A restart forgets every id, so a permit that still lives can be
 * used again</b>, and so can it on any other node.
 *
 * <p>A settled or read-only record is purged once its permit has been expired for 60 s, and any
 * other loses its response's body then. When the store is full of others, new permits are
 * could-not-check.
 */
public final class MemoryConsumeStore implements ConsumeStore {
  /** A quiet hour can leave a million records due, and no request should wait for them all. */
  private static final int PURGED_AT_ONCE = 64;

  private final int capacity;

  /**
   * The lock is fair. Otherwise a purge would take it again between batches, before a waiting
   * request has woken.
   */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Map<String, StoredReservation> entries = new HashMap<>();
  private final PriorityQueue<Reservation> purgeable =
      new PriorityQueue<>(Comparator.comparing(Reservation::expiresAt));
  private final PriorityQueue<Reservation> unknownWithBody =
      new PriorityQueue<>(Comparator.comparing(Reservation::expiresAt));
  private final Maintenance maintenance =
      new Maintenance(Clock.systemUTC(), now -> now.ifPresent(this::purge));
  private Instant purgedThrough = Instant.MIN;
  private volatile Optional<Instant> unprotectedUntil = Optional.empty();

  private MemoryConsumeStore(int capacity) {
    this.capacity = capacity;
  }

  /** Returns an empty store for up to 100,000 records. */
  public static MemoryConsumeStore create() {
    return withCapacity(100_000);
  }

  /** Returns an empty store for up to this many records. */
  public static MemoryConsumeStore withCapacity(int capacity) {
    if (capacity < 1) {
      throw new IllegalArgumentException("a store's capacity must be at least 1");
    }
    MemoryConsumeStore store = new MemoryConsumeStore(capacity);
    store.maintenance.start();
    return store;
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    String key = reservation.key();
    maintenance.follow(reservation);
    lockWithoutQueueing();
    try {
      purgeSome(reservation.reservedAt(), PURGED_AT_ONCE);
      if (!reservation.expiresAt().isAfter(purgedThrough)) {
        return new ReserveResult.Purged();
      }
      StoredReservation entry = entries.get(key);
      if (entry != null) {
        String fingerprint = entry.reservation().fingerprint();
        return entry.completion().isEmpty()
            ? new ReserveResult.Open(fingerprint)
            : new ReserveResult.Completed(fingerprint, entry.completion().get());
      }
      requireRoom();
      entries.put(key, StoredReservation.of(reservation, null));
      if (reservation.readOnly()) {
        purgeable.add(reservation);
      }
      return new ReserveResult.Granted();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return replace(key, entry -> entry.completion().isEmpty(), completion);
  }

  @Override
  public boolean resolve(String key, Completion completion, Instant now) {
    return replace(key, StoredReservation::needsOperator, completion);
  }

  @Override
  public Optional<StoredReservation> find(String key) {
    lockWithoutQueueing();
    try {
      return Optional.ofNullable(entries.get(key));
    } finally {
      lock.unlock();
    }
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    lockWithoutQueueing();
    try {
      return entries.values().stream()
          .filter(
              entry -> entry.needsOperator() && entry.reservation().key().compareTo(afterKey) > 0)
          .sorted(Comparator.comparing(entry -> entry.reservation().key()))
          .limit(most)
          .toList();
    } finally {
      lock.unlock();
    }
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    long total = Maintenance.purgeInBatches(PURGED_AT_ONCE, most -> purgeBatch(now, most));
    while (dropOneBody(now)) {
      // Requests get the lock in between.
    }
    return total;
  }

  @Override
  public void checkWritable(Instant now) {
    lockWithoutQueueing();
    try {
      if (entries.size() >= capacity) {
        purgeSome(now, PURGED_AT_ONCE);
      }
      requireRoom();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void markUnprotected() {
    unprotectedUntil = Optional.of(Instant.MAX);
  }

  @Override
  public void markProtected() {
    unprotectedUntil = Optional.of(Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  @Override
  public Optional<Instant> unprotectedUntil() {
    return unprotectedUntil;
  }

  private void requireRoom() {
    if (entries.size() >= capacity) {
      throw new ConsumeStoreException("the memory store is full, with " + capacity + " records");
    }
  }

  private int purgeBatch(Instant now, int most) {
    lock.lock();
    try {
      return purgeSome(now, most);
    } finally {
      lock.unlock();
    }
  }

  private boolean dropOneBody(Instant now) {
    lock.lock();
    try {
      if (!isDue(unknownWithBody, now)) {
        return false;
      }
      Reservation due = unknownWithBody.remove();
      StoredReservation entry = entries.get(due.key());
      // It may have been resolved and purged since, and a later permit may have its id.
      if (entry != null && entry.reservation().expiresAt().equals(due.expiresAt())) {
        entries.put(
            due.key(),
            StoredReservation.of(
                due, entry.completion().map(Maintenance::afterExpiry).orElse(null)));
      }
      return true;
    } finally {
      lock.unlock();
    }
  }

  private static boolean isDue(PriorityQueue<Reservation> queue, Instant now) {
    return !queue.isEmpty() && queue.element().keepUntil().getEpochSecond() < now.getEpochSecond();
  }

  @CanIgnoreReturnValue
  private int purgeSome(Instant now, int most) {
    int removed = 0;
    while (removed < most && isDue(purgeable, now)) {
      Reservation due = purgeable.remove();
      // A record that was completed late may be older than those purged before it.
      if (due.expiresAt().isAfter(purgedThrough)) {
        purgedThrough = due.expiresAt();
      }
      entries.remove(due.key());
      removed++;
    }
    return removed;
  }

  private boolean replace(String key, Predicate<StoredReservation> from, Completion completion) {
    lockWithoutQueueing();
    try {
      StoredReservation entry = entries.get(key);
      if (entry == null || !from.test(entry)) {
        return false;
      }
      if (!entry.reservation().readOnly()) {
        (completion.isSettled() ? purgeable : unknownWithBody).add(entry.reservation());
      }
      entries.put(key, StoredReservation.of(entry.reservation(), completion));
      return true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Requests take a free lock without queueing. If each had to wake the next, throughput would
   * collapse under load.
   */
  private void lockWithoutQueueing() {
    if (!lock.tryLock()) {
      lock.lock();
    }
  }
}
