package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import java.lang.ref.WeakReference;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/**
 * Runs a store's background tasks every few seconds, so that they are done even while no request
 * comes. It ends when it is stopped, or when its store has been garbage-collected.
 */
public final class Maintenance {

  private static final Duration MAX_STORE_DEADLINE = Duration.ofMinutes(1);
  private static final Duration INTERVAL = Duration.ofSeconds(5);
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final Clock clock;
  private final Consumer<Optional<Instant>> tasks;
  private volatile boolean isSimulated;
  private volatile long verifierBehind;
  private volatile boolean stopped;
  private volatile boolean failing;

  /**
   * @param tasks gets the time by which permits have expired; empty while that is simulated
   */
  public Maintenance(Clock clock, Consumer<Optional<Instant>> tasks) {
    this.clock = clock;
    this.tasks = tasks;
  }

  /**
   * Tells whether the verifier's clock was set far back, as in a test. That is so if, by the
   * store's clock, the permit expired too long ago for a verifier with the same time to have
   * reached step 13.
   */
  static boolean isSimulated(Reservation reservation, Clock clock) {
    return reservation.keepUntil().plus(MAX_STORE_DEADLINE).isBefore(clock.instant());
  }

  /** Returns what is kept of a result once no repeat can fetch it. */
  public static Completion afterExpiry(Completion completion) {
    return completion.response().bodyLength() == 0 ? completion : completion.withoutBody();
  }

  /**
   * Purges in batches, so that requests get the store in between, until a batch is not full.
   *
   * @param batch removes at most the given number of records, and returns how many it removed
   * @return how many were removed in all
   */
  public static long purgeInBatches(int size, IntUnaryOperator batch) {
    long total = 0;
    int removed;
    do {
      removed = batch.applyAsInt(size);
      total += removed;
    } while (removed == size);
    return total;
  }

  public void start() {
    schedule(new WeakReference<>(this));
  }

  public void stop() {
    stopped = true;
  }

  /**
   * Notes how far the verifier's clock is behind, so that no response is dropped while the verifier
   * could still need it.
   */
  public void follow(Reservation reservation) {
    isSimulated = isSimulated(reservation, clock);
    verifierBehind =
        Math.max(0, clock.instant().getEpochSecond() - reservation.reservedAt().getEpochSecond());
  }

  private static void schedule(WeakReference<Maintenance> reference) {
    DaemonThreads.later(
        "maintenance",
        INTERVAL,
        () -> {
          Maintenance maintenance = reference.get();
          if (maintenance != null && !maintenance.stopped) {
            try {
              maintenance.runOnce();
            } finally {
              schedule(reference);
            }
          }
        });
  }

  private void runOnce() {
    try {
      tasks.accept(
          isSimulated
              ? Optional.empty()
              : Optional.of(clock.instant().minusSeconds(verifierBehind)));
      failing = false;
    } catch (RuntimeException e) {
      if (!failing && !stopped) {
        LOG.log(
            System.Logger.Level.WARNING,
            Text.printable("the store's maintenance failed, and is tried again: " + e));
      }
      failing = true;
    }
  }
}
