package dev.boundpermit.verifier.internal.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.internal.store.DurableRecords.Conditions;
import dev.boundpermit.verifier.internal.store.DurableRecords.LastGrant;
import dev.boundpermit.verifier.internal.store.DurableRecords.LossMarks;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Keeps a store that has lost records from granting their permits again. A store keeps two times,
 * called its marks: when it was created, and when it last may have lost records. A permit that it
 * does not find is granted only if it was issued too late to have been used before either time.
 */
public final class LossGuard {
  /** Times are rounded down, so two clocks that agree can still differ by one second. */
  private static final long ROUNDING = 1;

  private static final int ATTEMPTS = 4;
  private static final String RESTORED = "an operator said that the store was restored";
  private static final String ISSUER_AHEAD =
      "the store was created, and an issuer's clock has since been seen to run ahead";
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final DurableRecords records;
  private final Clock clock;
  private final boolean isFirstStart;
  private final AtomicReference<LastGrant> last = new AtomicReference<>(LastGrant.NONE);

  /**
   * @param isFirstStart whether the user vouches that no store came before this one
   */
  public LossGuard(DurableRecords records, Clock clock, boolean isFirstStart) {
    this.records = records;
    this.clock = clock;
    this.isFirstStart = isFirstStart;
  }

  public ReserveResult reserve(Reservation reservation, long keepUntil) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Conditions conditions = conditionsOf(reservation);
      Optional<ReserveResult> result = records.reserve(reservation, keepUntil, conditions);
      if (result.isEmpty()) {
        result = explain(reservation, conditions);
      } else if (result.get() instanceof ReserveResult.Granted) {
        LastGrant.of(reservation).ifPresent(last::set);
      }
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw new ConsumeStoreException(
        "the store changed during each attempt to reserve; does its name lead to two servers?");
  }

  /** Sends a batch, whose reservations carry {@link #conditionsOf their conditions}. */
  void send(Supplier<Batch> batch) {
    records.send(batch);
    batch.get().lastGrant().ifPresent(last::set);
  }

  /**
   * Marks a loss that shows now, so that the wait after it does not begin with the next request.
   */
  public void check() {
    var unused = currentMarks();
  }

  public void markRestored() {
    markLost(timeOfLoss(clock), RESTORED, currentMarks());
  }

  /** Returns the marks, after any loss that shows has been added to them. */
  private LossMarks currentMarks() {
    LastGrant expected = requireNonNull(last.get());
    LossMarks marks = records.marks(expected);
    if (marks.newLoss().isEmpty()) {
      return marks;
    }
    long now = timeOfLoss(clock);
    markLost(now, marks.newLoss(), marks);
    last.compareAndSet(expected, LastGrant.NONE);
    return new LossMarks(
        marks.createdAt(), Math.max(now, marks.lostAt()), marks.newLoss(), "", marks.history());
  }

  Conditions conditionsOf(Reservation reservation) {
    // A close may be of any age, so its age is no sign of a test's clock.
    if (!reservation.isClose()
        && (reservation.issuedAt().isEmpty() || Maintenance.isSimulated(reservation, clock))) {
      return new Conditions(
          Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, requireNonNull(last.get()));
    }
    long issuedAt = reservation.issuedAt().orElseThrow().getEpochSecond();
    // Step 4 accepts a permit from the skew before its issue, so it was not used until after this.
    long unusedThrough = issuedAt - reservation.clockSkew().toSeconds() - 1;
    boolean isIssuerAhead = issuedAt > reservation.reservedAt().getEpochSecond() + ROUNDING;
    // The skew is allowed for only if the issuer's clock is seen to be ahead. Otherwise every new
    // store would refuse all permits for a minute. A close can afford that.
    long createdBy = isIssuerAhead || reservation.isClose() ? unusedThrough : issuedAt;
    return new Conditions(
        // Even before a first store, a node with none may have acted on the permit of a close.
        isFirstStart && !reservation.isClose() ? Long.MAX_VALUE : createdBy,
        unusedThrough,
        reservation.isClose() ? unusedThrough : Long.MAX_VALUE,
        requireNonNull(last.get()));
  }

  /** Says why a permit was not granted; empty if that reason no longer holds. */
  private Optional<ReserveResult> explain(Reservation reservation, Conditions conditions) {
    LossMarks marks = currentMarks();
    long skew = reservation.clockSkew().toSeconds();
    long created = marks.createdAt();
    if (marks.lostAt() > conditions.lostBy()) {
      return maybeLost(reservation, marks.lostAt(), marks.loss(), marks.lostAt() + skew + 1);
    } else if (created <= conditions.createdBy()) {
      return reservation.isClose() ? explainUnprotected(reservation, conditions) : Optional.empty();
    } else if (reservation.isClose()) {
      return maybeLost(reservation, created, "the store was created", created + skew + 1);
    } else if (created > reservation.issuedAt().orElseThrow().getEpochSecond()) {
      return maybeLost(reservation, created, "the store was created", created);
    }
    // This is stored as a loss, or else a retry would be granted as soon as our clock had caught
    // up.
    markLost(created, ISSUER_AHEAD, marks);
    return maybeLost(reservation, created, ISSUER_AHEAD, created + skew + 1);
  }

  private Optional<ReserveResult> explainUnprotected(
      Reservation reservation, Conditions conditions) {
    long through = records.unprotectedThrough();
    if (through == Long.MAX_VALUE) {
      return Optional.of(
          new ReserveResult.MaybeLost(
              "a report-only or unchecked node may be running; once none is, run permit store protected"));
    }
    long acceptedFrom = through + reservation.clockSkew().toSeconds() + 1;
    return through > conditions.unprotectedBy()
        ? maybeLost(reservation, through, "every node was first known to enforce", acceptedFrom)
        : Optional.empty();
  }

  private void markLost(long at, String loss, LossMarks marks) {
    records.markLost(at, loss, marks.history());
    warnOf(at, loss);
  }

  /** A clock that was set back for one check must not date a loss for every other node. */
  public static long timeOfLoss(Clock clock) {
    return Math.max(clock.instant().getEpochSecond(), Instant.now().getEpochSecond());
  }

  /** Logs a loss that was just marked. */
  public static void warnOf(long at, String loss) {
    LOG.log(
        System.Logger.Level.WARNING,
        "The store may lack permits that were used until "
            + Instant.ofEpochSecond(at)
            + ", when "
            + loss
            + ". A permit that it does not find is could-not-check, unless it was issued more than"
            + " the clock skew later.");
  }

  private static Optional<ReserveResult> maybeLost(
      Reservation reservation, long at, String event, long acceptedFrom) {
    return Optional.of(
        new ReserveResult.MaybeLost(
            "the store cannot tell whether this permit, issued at "
                + reservation.issuedAt().orElseThrow()
                + ", was used before "
                + Instant.ofEpochSecond(at)
                + ", when "
                + event
                + (reservation.isClose() ? "; it closes" : "; it accepts")
                + " permits issued from "
                + Instant.ofEpochSecond(acceptedFrom)));
  }
}
