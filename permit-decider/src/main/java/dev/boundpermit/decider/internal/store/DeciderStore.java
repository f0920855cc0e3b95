package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import dev.boundpermit.decider.internal.ledger.SignerNames;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs each call against the database, in a {@link DeciderTransaction}. Before a write it upgrades
 * an older database, checks for lost rows, records overdue reports and expired proposals, and now
 * and then purges expired counters. Thread-safe.
 */
public final class DeciderStore {
  private static final int OVERDUE_PER_WRITE = 8;
  private static final int WRITES_PER_PURGE = 64;
  private static final Duration PROBE_DEADLINE = Duration.ofSeconds(3);

  /** What one call does. It may be retried, so it must change nothing outside the transaction. */
  public interface TransactionOperation<T> {
    T run(DeciderTransaction transaction) throws SQLException;
  }

  private final @Nullable Signer key;
  final @Nullable String signer;
  private final Clock clock;
  final ClockReadings readings = new ClockReadings();
  final PrincipalCache principals = new PrincipalCache();
  final RulesCache rules = new RulesCache();
  private final AtomicLong writes = new AtomicLong();
  private final LedgerLossGuard lossGuard = new LedgerLossGuard();
  private final DatabaseBackend database;
  private final GroupedWrites commits;
  private final Runnable upgrade;
  private final Function<DeciderFailure, RuntimeException> toPublic;
  private final Probe writable = new Probe("the database", PROBE_DEADLINE, this::probeWrite);
  private volatile boolean isUpgraded;
  private volatile ZoneId lastZone = ZoneOffset.UTC;

  private DeciderStore(
      DatabaseBackend database,
      Runnable upgrade,
      @Nullable Signer key,
      Clock clock,
      Function<DeciderFailure, RuntimeException> toPublic) {
    this.database = database;
    commits = new GroupedWrites(database, key);
    this.upgrade = upgrade;
    this.key = key;
    this.signer = key == null ? null : SignerNames.name(key.verificationKey());
    this.clock = clock;
    this.toPublic = toPublic;
  }

  /**
   * Opens a store. A database in an older format is upgraded before the first write.
   *
   * @param database opens the database; given {@code true}, it also creates or upgrades the tables
   * @param create whether to create or upgrade the tables now
   * @param key signs the ledger's rows, or is null for an unsigned ledger
   * @param toPublic makes the exception that a user sees. Every failure leaves through this class,
   *     so this is the only place that converts one.
   */
  public static DeciderStore open(
      Function<Boolean, DatabaseBackend> database,
      boolean create,
      @Nullable Signer key,
      Clock clock,
      Function<DeciderFailure, RuntimeException> toPublic) {
    try {
      return new DeciderStore(
          database.apply(create), () -> database.apply(true).close(), key, clock, toPublic);
    } catch (DeciderFailure e) {
      throw toPublic.apply(e);
    }
  }

  public @Nullable Signer key() {
    return key;
  }

  public Clock clock() {
    return clock;
  }

  /** Returns the rules that were in force at this node's last call. */
  public Rules lastRules() {
    return rules.lastInForce();
  }

  /** Returns the rules that made a decision. It uses the database only if they are not cached. */
  public Rules rulesOf(LedgerRow decision) {
    String version = decision.string("policy_version");
    return rules.cached(version).orElseGet(() -> read(transaction -> transaction.rulesOf(version)));
  }

  /** Returns the principals as this node last saw them, without using the database. */
  public PrincipalDirectory lastPrincipals() {
    return principals.last();
  }

  /** Returns the time now, in the zone of this node's last write. */
  public ZonedDateTime probableNow() {
    return clock.instant().atZone(lastZone);
  }

  /** Runs work that only reads. */
  public <T> T read(TransactionOperation<T> work) {
    try {
      return database.read(
          sql -> work.run(new DeciderTransaction(this, new SharedTransaction(sql, null, null))));
    } catch (DeciderFailure e) {
      throw toPublic.apply(e);
    }
  }

  /** Runs work with no other writer on any node, and returns once it is committed. */
  @CanIgnoreReturnValue
  public <T> T write(TransactionOperation<T> work) {
    return write(ExpectedReads::new, work);
  }

  /** Does the same for work that can say what it will probably read. */
  public <T> T write(Supplier<ExpectedReads> reads, TransactionOperation<T> work) {
    try {
      if (!isUpgraded) {
        upgradeIfOlder();
      }
      return signing(() -> commit(reads, work));
    } catch (DeciderFailure e) {
      throw toPublic.apply(e);
    }
  }

  /** Runs work that signs, and reports a signer's failure as the decider's own. */
  public <T> T signing(Supplier<T> work) {
    try {
      return work.get();
    } catch (SigningException e) {
      throw toPublic.apply(
          DeciderFailure.unavailable(e.getMessage() + "; nothing was recorded", e));
    }
  }

  /** Returns what a user sees of a failure that arises between two calls. */
  public RuntimeException publicFailure(DeciderFailure failure) {
    return toPublic.apply(failure);
  }

  /** Throws unless a write that leaves nothing behind is committed in time. */
  public void checkWritable() {
    Optional<Throwable> failure = writable.failure();
    if (failure.isPresent()) {
      Throwable cause = failure.get();
      throw toPublic.apply(
          DeciderFailure.unavailable(
              Objects.toString(cause.getMessage(), cause.toString()), cause));
    }
  }

  private void probeWrite() {
    if (key != null) {
      CheckedSigner.test(key);
    }
    write(
        transaction -> {
          transaction.requireKey();
          database.probeWrite(transaction.sql());
          return true;
        });
  }

  private <T> T commit(Supplier<ExpectedReads> reads, TransactionOperation<T> work) {
    return commits
        .<Supplier<T>>run(
            () -> {
              ExpectedReads expected = reads.get();
              // If another node has written since, the guard looks for this row.
              expected.rows.add(lossGuard.committed().count());
              return expected;
            },
            shared -> {
              ChainHead known = lossGuard.committed();
              DeciderTransaction transaction = new DeciderTransaction(this, shared);
              lastZone = transaction.zone();
              boolean lost = lossGuard.hasLost(transaction, known);
              if (lost) {
                LedgerLossGuard.stopDeciding(transaction, known);
              }
              if (transaction.mayAppend()) {
                catchUp(transaction);
              }
              Supplier<T> outcome = attempt(work, transaction);
              ChainHead end = transaction.head();
              if (!lost) {
                lossGuard.found(known, end);
              }
              return () -> {
                lossGuard.advance(known, lost, end);
                return outcome.get();
              };
            })
        .get();
  }

  /**
   * Turns the kill switch on if the database has lost rows. An idle node would otherwise notice
   * only at its next write, perhaps after an admin has already dealt with the loss.
   */
  public void checkForLostRows() {
    ChainHead known = lossGuard.committed();
    if (read(transaction -> LedgerLossGuard.isMissing(transaction, known))) {
      write(transaction -> true);
    }
  }

  private static <T> Supplier<T> attempt(
      TransactionOperation<T> work, DeciderTransaction transaction) throws SQLException {
    int changes = transaction.changes();
    try {
      T result = work.run(transaction);
      return () -> result;
    } catch (DeciderFailure e) {
      // A request that waits for a second admin fails, and is recorded all the same.
      if (transaction.changes() != changes
          && e.kind() != DeciderException.Kind.AWAITS_SECOND_ADMIN) {
        throw e;
      }
      // Nothing need be rolled back, so the calls that share the transaction need not run again.
      return () -> {
        throw e;
      };
    }
  }

  /** Records at most {@code most} overdue reports, and at most as many expired proposals. */
  public static void settleOverdue(DeciderTransaction transaction, int most) throws SQLException {
    new IntentTable(transaction).settleOverdue(most);
    new ProposalTable(transaction).expire(most);
  }

  private void catchUp(DeciderTransaction transaction) throws SQLException {
    Instant latest = transaction.latest();
    if (latest.isAfter(transaction.now())) {
      // The clock has gone backwards. Record everything that was overdue by the later time, because
      // the next call will no longer know that time.
      settleOverdue(transaction, Integer.MAX_VALUE);
      ClockStep.record(transaction, latest);
      new CounterPurge(transaction).checkClock();
    } else if (transaction.hasOverdue()) {
      settleOverdue(transaction, OVERDUE_PER_WRITE);
    }
    if (writes.incrementAndGet() % WRITES_PER_PURGE == 0) {
      new CounterPurge(transaction).run();
    }
  }

  private void upgradeIfOlder() {
    boolean isOlder =
        read(
            transaction -> {
              // Check for the key first. Upgrading locks out the nodes of the older release, which
              // must not happen for a write that is then refused.
              if (transaction.formatVersion() < Migrations.LATEST) {
                transaction.requireKey();
              }
              return transaction.formatVersion() < Migrations.LATEST;
            });
    if (isOlder) {
      upgrade.run();
    }
    isUpgraded = true;
  }

  public void close() {
    database.close();
  }
}
