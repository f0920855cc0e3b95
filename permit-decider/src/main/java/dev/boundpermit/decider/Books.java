package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.time.Clock;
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
  private final Database database;
  private volatile Rules rules = Rules.NONE;

  Books(Database database, @Nullable SigningKey key, Clock clock) {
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
    return PolicyCheck.of(snapshot)
        .policies()
        .map(set -> set.rules)
        .filter(read -> read.version().equals(version))
        .orElseThrow(
            () -> new SQLException("the stored snapshot is not that of version " + version));
  }

  <T> T read(Entry<T> entry) {
    return database.read(sql -> entry.make(new Book(this, sql)));
  }

  @CanIgnoreReturnValue
  <T> T write(Entry<T> entry) {
    return database
        .<Supplier<T>>write(
            sql -> {
              Book book = new Book(this, sql);
              if (book.hasOverdue && book.mayAppend()) {
                new Intents(book).settleOverdue(SETTLED_PER_CALL);
              }
              int changes = book.changes();
              try {
                T result = entry.make(book);
                return () -> result;
              } catch (DeciderException e) {
                if (book.changes() != changes) {
                  throw e;
                }
                // Nothing need be rolled back, so the calls that share the transaction need not run
                // again.
                return () -> {
                  throw e;
                };
              }
            })
        .get();
  }

  void close() {
    database.close();
  }
}
