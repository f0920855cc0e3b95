package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** The operations that {@link DurableStore} needs from a database. Times are Unix seconds. */
public interface DurableRecords {
  /**
   * The last permit that this process was granted. If its record is gone and was not purged, the
   * store has gone back in time.
   */
  record LastGrant(String key, long expiresAt) {
    /** Counts as purged in any store, so it is never missed. */
    public static final LastGrant NONE = new LastGrant("", Long.MIN_VALUE);

    /**
     * Returns what to remember of a granted reservation. That is nothing for the close of a permit
     * which can no longer be used: it may be so old that the next purge makes it count as purged,
     * and a loss of the latest records would then go unnoticed.
     */
    public static Optional<LastGrant> of(Reservation granted) {
      return granted.isClose() && granted.keepUntil().isBefore(granted.reservedAt())
          ? Optional.empty()
          : Optional.of(new LastGrant(granted.key(), granted.expiresAt().getEpochSecond()));
    }
  }

  /**
   * What must hold for a new record to be made.
   *
   * @param createdBy the store was created no later than this
   * @param lostBy its latest loss was no later than this
   * @param unprotectedBy no node has acted without reserving later than this
   * @param last this record is still there, or was purged
   */
  record Conditions(long createdBy, long lostBy, long unprotectedBy, LastGrant last) {}

  /**
   * What a store knows of its own past. A time that it does not have is {@code Long.MIN_VALUE}.
   *
   * @param loss why records may have been lost at {@code lostAt}; empty if none were
   * @param newLoss why records may have been lost since then; empty if nothing shows that
   * @param history identifies the server that answered, and changes when one is promoted
   */
  record LossMarks(long createdAt, long lostAt, String loss, String newLoss, String history) {}

  /** How many bodies are dropped at once: enough to keep up with a store at full speed. */
  int BODIES_AT_ONCE = 256;

  /** A batch of bodies ends once it has this many bytes, so that it fits in a small heap. */
  int BODY_BYTES_AT_ONCE = 2 * 1024 * 1024;

  /** The {@link LossMarks#newLoss} of a store that lacks the {@link LastGrant}. */
  String WENT_BACK = "a record that the store had granted was gone, as after a restore";

  /**
   * Does what {@code ConsumeStore.reserve} says, in one atomic operation with the check of the
   * conditions.
   *
   * @return empty if there is no record, and a condition does not hold or the history has changed
   */
  Optional<ReserveResult> reserve(Reservation reservation, long keepUntil, Conditions conditions);

  /** Does what {@code ConsumeStore.complete} says. */
  boolean complete(String key, Completion completion);

  /** Returns how many batches may be under way at once; 0 if every call must be made alone. */
  default int batchesAtOnce() {
    return 0;
  }

  /**
   * Makes the calls of a batch, and returns when they are durable. If it throws, they all fail. It
   * must never wait long for one record, since every other call would wait too.
   *
   * @param batch is asked as late as possible, because until then a caller can withdraw its call
   */
  default void send(Supplier<Batch> batch) {}

  /** Makes a durable write that needs as much room as a reservation, and that leaves nothing. */
  void probeWrite();

  LossMarks marks(LastGrant last);

  /** Removes at most this many records that are due, and returns how many it removed. */
  int purge(Instant now, int most);

  /** Returns the last second in which a node may have acted without reserving. */
  long unprotectedThrough();

  /** Sets that second. It is {@code Long.MAX_VALUE} while such a node may be running. */
  void setUnprotectedThrough(long second);

  /** Records a loss, and takes this history for the store's own. The time never goes back. */
  void markLost(long at, String loss, String history);

  /**
   * Drops the bodies of some responses whose permits expired before this, and says if more wait.
   */
  boolean dropBodies(long expiredBefore);
}
