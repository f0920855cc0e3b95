package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Remembers which permits were used, so that each is acted on at most once. Every node of a
 * recipient must use the same store.
 *
 * <p>An implementation is thread-safe, and throws when it is down or full: it never guesses and
 * never evicts. The verifier calls it on threads of its own, and interrupts a {@link #reserve} for
 * which it no longer waits. Check your own with {@code permit-store-testkit}.
 */
public interface ConsumeStore {
  /**
   * Reserves a permit's id, in one atomic operation that is durable before it returns. The first of
   * these that applies is the answer:
   *
   * <ol>
   *   <li>{@code Purged}, if the permit expires no later than some record that was purged;
   *   <li>{@code Open} or {@code Completed}, if there is a record with this key, which is left as
   *       it is;
   *   <li>{@code MaybeLost}, from a durable store, if the permit was issued in a second before that
   *       of the store's creation, or no later than {@link Reservation#clockSkew} after a loss of
   *       records;
   *   <li>{@code Granted}, and now there is an open record.
   * </ol>
   *
   * <p>A reservation is never released. The call may also purge, as of {@link
   * Reservation#reservedAt}.
   */
  ReserveResult reserve(Reservation reservation);

  /**
   * Completes a record by compare-and-set from open, durably.
   *
   * @param key the {@link Reservation#key}
   * @return false, with nothing changed, if there is no open record with this key
   */
  boolean complete(String key, Completion completion);

  /**
   * Completes an open record inside the caller's transaction, or else fails that transaction.
   *
   * @throws UnsupportedOperationException unless the store is in the caller's database
   */
  default void completeIn(Connection transaction, String key, Completion completion) {
    throw new UnsupportedOperationException(
        "only a store in PostgreSQL, MySQL or MariaDB can join your transaction");
  }

  /**
   * Stores an operator's result by compare-and-set from open or effect-unknown, durably. The
   * store's retention starts again at {@code now}.
   *
   * @return false, with nothing changed, if there is no such record with this key, or it is
   *     {@linkplain Reservation#readOnly read-only}
   */
  boolean resolve(String key, Completion completion, Instant now);

  /** Returns the record with this key, with every part of its reservation. */
  Optional<StoredReservation> find(String key);

  /**
   * Returns up to this many records that are open or effect-unknown, and not read-only, in the
   * order of their keys, from the first key after this one.
   */
  List<StoredReservation> unsettled(String afterKey, int most);

  /**
   * Removes the records that are due, and in the same atomic operation remembers the latest expiry
   * among them. A record is due when it is {@linkplain Completion#isSettled settled} or {@linkplain
   * Reservation#readOnly read-only} (even if it is still open), the second of {@link
   * Reservation#keepUntil} has passed, and so has the store's own retention. Once that second has
   * passed, a record that stays should lose {@linkplain Completion#withoutBody its response's
   * body}.
   *
   * @return how many were removed
   */
  @CanIgnoreReturnValue
  long purge(Instant now);

  /**
   * Throws if the store could not reserve a new permit now, for a health check. It should really
   * write, since a full disk and a read-only replica both answer reads, and it must leave no
   * record. A store that is full should purge as of {@code now}, because no reservation comes to do
   * that while the check fails. By default it only reads.
   */
  default void checkWritable(Instant now) {
    var unused = find("");
  }

  /**
   * Tells the store that it may have lost records until now, as after the restore of a backup. Call
   * it before the restored store takes requests. It holds for every node.
   *
   * @throws UnsupportedOperationException if the store keeps no such mark
   */
  default void markRestored() {
    throw new UnsupportedOperationException("this store keeps no mark of a restore");
  }

  /**
   * Does what {@link #reserve} does, for a {@linkplain Reservation#isClose close}. {@code Granted}
   * lets the recipient sign that the permit was never used, so the third answer is stricter,
   * however old the permit is. It is {@code MaybeLost} if the store's creation, its latest loss or
   * {@link #unprotectedUntil} is in or after the second of {@link Reservation#issuedAt} less {@link
   * Reservation#clockSkew}. By default it is always that.
   */
  default ReserveResult reserveToClose(Reservation reservation) {
    return new ReserveResult.MaybeLost("this kind of store does not know that it has every record");
  }

  /**
   * Records durably that some node acts without reserving, as in report-only mode. The mark holds
   * for every node until {@link #markProtected}. A store that overrides {@link #reserveToClose}
   * must keep it. By default this does nothing.
   */
  default void markUnprotected() {}

  /**
   * Records that nodes may have acted without reserving until now, and that none does any longer.
   *
   * @throws UnsupportedOperationException if the store keeps no such mark
   */
  default void markProtected() {
    throw new UnsupportedOperationException("this store keeps no mark of unprotected nodes");
  }

  /**
   * Returns the last second in which a node may have acted without reserving. That is {@link
   * Instant#MAX} while the store is marked as unprotected, and empty if none is known to have.
   */
  default Optional<Instant> unprotectedUntil() {
    return Optional.empty();
  }
}
