package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A store for tests and demos. <b>A restart forgets every id, so a permit that still lives can be
 * used again</b>, and so can it on any other node.
 *
 * <p>A settled record is purged once its permit has been expired for 60 s. When the store is full
 * of others, new permits are could-not-check.
 */
public final class MemoryConsumeStore implements ConsumeStore {
  private final int capacity;
  private final Object lock = new Object();
  private final Map<String, Entry> entries = new HashMap<>();
  private final PriorityQueue<Entry> settled =
      new PriorityQueue<>(Comparator.comparing(Entry::keepUntil));
  private Instant purgedThrough = Instant.MIN;

  private record Entry(
      String key,
      String fingerprint,
      Instant expiresAt,
      Instant keepUntil,
      @Nullable Completion completion) {}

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
    return new MemoryConsumeStore(capacity);
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    String key = reservation.key();
    synchronized (lock) {
      purge(reservation.reservedAt());
      if (!reservation.expiresAt().isAfter(purgedThrough)) {
        return new ReserveResult.Purged();
      }
      Entry entry = entries.get(key);
      if (entry != null) {
        Completion completion = entry.completion();
        return completion == null
            ? new ReserveResult.Open(entry.fingerprint())
            : new ReserveResult.Completed(entry.fingerprint(), completion);
      }
      if (entries.size() >= capacity) {
        throw new ConsumeStoreException("the memory store is full, with " + capacity + " records");
      }
      entries.put(
          key,
          new Entry(
              key,
              reservation.fingerprint(),
              reservation.expiresAt(),
              reservation.keepUntil(),
              null));
      return new ReserveResult.Granted();
    }
  }

  @Override
  public boolean complete(String key, Completion completion) {
    synchronized (lock) {
      Entry open = entries.get(key);
      if (open == null || open.completion() != null) {
        return false;
      }
      Entry completed =
          new Entry(key, open.fingerprint(), open.expiresAt(), open.keepUntil(), completion);
      if (completion.isSettled()) {
        settled.add(completed);
      }
      entries.put(key, completed);
      return true;
    }
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    long removed = 0;
    synchronized (lock) {
      while (!settled.isEmpty()
          && settled.element().keepUntil().getEpochSecond() < now.getEpochSecond()) {
        Entry due = settled.remove();
        // A record that was completed late may be older than those purged before it.
        if (due.expiresAt().isAfter(purgedThrough)) {
          purgedThrough = due.expiresAt();
        }
        entries.remove(due.key());
        removed++;
      }
    }
    return removed;
  }
}
