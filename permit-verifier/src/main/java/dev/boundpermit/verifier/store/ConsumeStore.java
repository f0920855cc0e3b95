package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;

/**
 * Remembers which permits were used, so that each is acted on at most once. Every node of a
 * recipient must use the same store.
 *
 * <p>An implementation is thread-safe, and throws when it is down or full: it never guesses and
 * never evicts. Check your own with {@code permit-store-testkit}.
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
   * Removes the records that are due, and in the same atomic operation remembers the latest expiry
   * among them. A record is due when it is {@linkplain Completion#isSettled settled}, the second of
   * {@link Reservation#keepUntil} has passed, and so has the store's own retention.
   *
   * @return how many were removed
   */
  @CanIgnoreReturnValue
  long purge(Instant now);
}
