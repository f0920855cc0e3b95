package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.policy.PolicyReader;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens the database for one call at a time. */
final class Books {
  private static final int SETTLED_PER_CALL = 8;

  /** What one call does. It may be run again, so it changes nothing but the book. */
  interface Entry<T> {
    T make(Book book) throws SQLException;
  }

  final @Nullable SigningKey key;
  final @Nullable String signer;
  final Clock clock;
  final ClockReadings readings = new ClockReadings();
  private final LedgerLossGuard losses = new LedgerLossGuard();
  private final Database database;
  private final Runnable upgrade;
  private volatile boolean isUpgraded;
  private volatile Rules rules = Rules.NONE;

  /** The upgrade brings an older database to this release's format, before the first write. */
  Books(Database database, Runnable upgrade, @Nullable SigningKey key, Clock clock) {
    this.upgrade = upgrade;
    this.database = database;
    this.key = key;
    this.signer = key == null ? null : Signers.name(key.verificationKey());
    this.clock = clock;
  }

  /** Returns the rules that were in force at this node's last call. */
  Rules lastRules() {
    return rules;
  }

  /** Returns the rules of a version, which are read once while they are in force. */
  Rules inForce(Sql sql, String version) throws SQLException {
    Rules known = rules;
    if (!known.version().equals(version)) {
      known = load(sql, version);
      rules = known;
    }
    return known;
  }

  static Rules load(Sql sql, String version) throws SQLException {
    String snapshot =
        sql.first(
                "SELECT snapshot FROM boundpermit_version WHERE version = ? LIMIT 1",
                row -> row.getString(1),
                version)
            .orElseThrow(
                () -> DeciderException.notFound("no version " + quote(version) + " was ratified"));
    return PolicyReader.readSnapshot(snapshot)
        .filter(read -> read.version().equals(version))
        .orElseThrow(
            () -> new SQLException("the stored snapshot is not that of version " + version));
  }

  <T> T read(Entry<T> entry) {
    return database.read(sql -> entry.make(new Book(this, sql)));
  }

  @CanIgnoreReturnValue
  <T> T write(Entry<T> entry) {
    if (!isUpgraded) {
      upgradeIfOlder();
    }
    return database
        .<Supplier<T>>write(
            sql -> {
              ChainHead known = losses.committed();
              Book book = new Book(this, sql);
              boolean lost = LedgerLossGuard.lacks(book, known);
              if (lost) {
                LedgerLossGuard.stopDeciding(book, known);
              }
              if (book.mayAppend()) {
                catchUp(book);
              }
              Supplier<T> outcome = attempt(entry, book);
              ChainHead end = book.head();
              return () -> {
                losses.advance(known, lost, end);
                return outcome.get();
              };
            })
        .get();
  }

  /** Lets a node that is idle act on a loss now, and not after an admin has dealt with it. */
  void noticeLoss() {
    ChainHead known = losses.committed();
    if (read(book -> LedgerLossGuard.lacks(book, known))) {
      write(book -> true);
    }
  }

  private static <T> Supplier<T> attempt(Entry<T> entry, Book book) throws SQLException {
    int changes = book.changes();
    try {
      T result = entry.make(book);
      return () -> result;
    } catch (DeciderException e) {
      if (book.changes() != changes) {
        throw e;
      }
      // Nothing need be rolled back, so the calls that share the transaction need not run again.
      return () -> {
        throw e;
      };
    }
  }

  /** Records up to so many overdue reports, and as many expired proposals. */
  static void settleOverdue(Book book, int most) throws SQLException {
    new Intents(book).settleOverdue(most);
    new Proposals(book).expire(most);
  }

  private static void catchUp(Book book) throws SQLException {
    Instant latest = book.latest();
    if (latest.isAfter(book.now)) {
      // All of them, since the next call will no longer see the later time.
      settleOverdue(book, Integer.MAX_VALUE);
      ClockStep.record(book, latest);
    } else if (book.hasOverdue) {
      settleOverdue(book, SETTLED_PER_CALL);
    }
  }

  private void upgradeIfOlder() {
    boolean isOlder =
        read(
            book -> {
              // A write that will be refused must not stop the nodes of the older release.
              if (book.formatVersion < Migrations.LATEST) {
                book.requireKey();
              }
              return book.formatVersion < Migrations.LATEST;
            });
    if (isOlder) {
      upgrade.run();
    }
    isUpgraded = true;
  }

  void close() {
    database.close();
  }
}
