package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqliteFile;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.store.Batch;
import dev.boundpermit.verifier.store.ReservationTable.Dropped;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The store in SQLite, where one writer at a time makes any transaction atomic. */
final class SqliteConsumeDatabase implements ConsumeDatabase {
  /** More than the one record that a reservation adds, so that a backlog shrinks. */
  private static final int PURGED_PER_RESERVE = 8;

  private static final String DUE =
      "FROM boundpermit_reservation WHERE " + ReservationTable.IS_PURGEABLE + " AND keep_until < ?";

  private static final String MAY_GRANT =
      "SELECT 1 FROM boundpermit_store WHERE " + ReservationTable.MAY_GRANT;

  /** Whether a reserve needs only to insert, as most do. */
  private static final String IS_PLAIN = MAY_GRANT + " AND NOT EXISTS (SELECT 1 " + DUE + ')';

  static final String MARK_LOST =
      "UPDATE boundpermit_store SET lost_at = max(lost_at, ?), loss = ?";

  private static final String INSERT =
      "INSERT INTO "
          + ReservationTable.COLUMNS
          + " VALUES ("
          + ReservationTable.NEW_ROW
          + ") ON CONFLICT (id_hash) DO NOTHING";

  private final Path path;
  private final SqliteFile file;
  private final LastGrantFile lastGrant;
  private final boolean wasCreated;

  SqliteConsumeDatabase(Path path, Duration timeout, SchemaSetup opening) {
    this.path = path;
    CompletableFuture<SqliteStartUp> found = new CompletableFuture<>();
    file =
        SqliteFile.open(
            path,
            timeout,
            ConsumeStoreException::new,
            sql -> found.complete(SqliteStartUp.run(sql, path, opening)));
    wasCreated = found.join().wasCreated();
    if (found.join().wasMigrated()) {
      // Version 1 left the bytes of purged responses in the file.
      file.vacuum();
    }
    try {
      lastGrant = new LastGrantFile(path);
      // Only after the loss is committed to the store, or a crash could erase both signs of it.
      if (found.join().foundLoss()) {
        lastGrant.reset();
      }
    } catch (IOException e) {
      file.close();
      throw failure(e);
    }
  }

  @Override
  public boolean wasCreated() {
    return wasCreated;
  }

  @Override
  public Optional<ReserveResult> reserve(
      Reservation reservation, long keepUntil, Conditions conditions) {
    // A reservation whose caller has stopped waiting would use its permit up for nothing.
    Optional<ReserveResult> result =
        file.transactionUnlessInterrupted(
            sql -> reserve(sql, reservation, keepUntil, conditions, new HashSet<>()));
    if (result.orElse(null) instanceof ReserveResult.Granted) {
      LastGrant.of(reservation).ifPresent(this::remember);
    }
    return result;
  }

  @Override
  public int batchesAtOnce() {
    return 1;
  }

  @Override
  public void send(Supplier<Batch> batch) {
    AtomicBoolean isInACall = new AtomicBoolean();
    try {
      var unused =
          file.ungroupedTransaction(
              sql -> {
                isInACall.set(true);
                Set<List<Object>> plain = new HashSet<>();
                for (Batch.Reserve call : batch.get().reserves()) {
                  call.result =
                      reserve(sql, call.reservation, call.keepUntil, call.conditions, plain)
                          .orElse(null);
                }
                for (Batch.Complete call : batch.get().completes()) {
                  call.result = complete(sql, call.key, call.completion.outcome(), call.encoded);
                }
                return isInACall.getAndSet(false);
              });
    } catch (ConsumeStoreException e) {
      if (!isInACall.get()) {
        throw e;
      }
      batch.get().leaveUnanswered();
    }
    batch.get().lastGrant().ifPresent(this::remember);
  }

  private void remember(LastGrant latest) {
    try {
      lastGrant.write(latest);
    } catch (IOException e) {
      // The permit is reserved anyway, and it is safe for that file to lag behind the store.
    }
  }

  @Override
  public void probeWrite() {
    var unused =
        file.transaction(
            sql -> {
              sql.update(ReservationTable.INSERT_PROBE, "0".repeat(SqliteFile.PROBE_BYTES));
              return sql.update(ReservationTable.DELETE_PROBE);
            });
  }

  @Override
  public LossMarks marks(LastGrant last) {
    return file.read(sql -> marks(sql, last));
  }

  @Override
  public void markLost(long at, String loss, String history) {
    var unused = file.transaction(sql -> sql.update(MARK_LOST, at, loss));
    try {
      lastGrant.reset();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** The bodies are in the write-ahead log too, until that is emptied. */
  @Override
  public boolean dropBodies(long expiredBefore) {
    List<Dropped> due = file.read(sql -> new ReservationTable(sql).bodiesToDrop(expiredBefore));
    if (due.isEmpty()) {
      file.emptyWriteAheadLog();
      return false;
    }
    return file.transaction(
        sql -> {
          for (Dropped record : due) {
            sql.update(
                "UPDATE boundpermit_reservation SET completion = ?, body_dropped = TRUE WHERE id_hash = ? AND state = ?",
                HexFormat.of().parseHex(record.completionHex()),
                record.key(),
                record.state());
          }
          return true;
        });
  }

  @Override
  public boolean complete(String key, Completion completion) {
    byte[] encoded = completion.encode();
    return file.transaction(sql -> complete(sql, key, completion.outcome(), encoded));
  }

  private static boolean complete(Sql sql, String key, Outcome outcome, byte[] encoded)
      throws SQLException {
    boolean done = sql.update(ReservationTable.COMPLETE, outcome.code(), encoded, key) == 1;
    if (!done) {
      purgedThrough(sql);
    }
    return done;
  }

  @Override
  public int purge(Instant now, int most) {
    return run(table -> purge(table.sql(), now, most));
  }

  @Override
  public <T> T run(TableOperation<T> work) {
    return file.transaction(
        sql -> {
          purgedThrough(sql);
          return work.run(new ReservationTable(sql));
        });
  }

  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    throw new UnsupportedOperationException(
        "only a store in PostgreSQL, MySQL or MariaDB can join your transaction");
  }

  @Override
  public void close() {
    file.close();
  }

  /**
   * @param plain the values for which {@link #IS_PLAIN} has held in this transaction, since its
   *     last purge
   */
  private static Optional<ReserveResult> reserve(
      Sql sql,
      Reservation reservation,
      long keepUntil,
      Conditions conditions,
      Set<List<Object>> plain)
      throws SQLException {
    List<Object> needs = ReservationTable.conditions(reservation, conditions);
    List<Object> values = new ArrayList<>(needs);
    values.add(reservation.reservedAt().getEpochSecond());
    boolean mayGrant =
        plain.contains(values) || sql.query(IS_PLAIN, ResultSet::next, values.toArray());
    if (mayGrant) {
      plain.add(values);
    } else {
      plain.clear();
      purge(sql, reservation.reservedAt(), PURGED_PER_RESERVE);
      if (reservation.expiresAt().getEpochSecond() <= purgedThrough(sql)) {
        return Optional.of(new ReserveResult.Purged());
      }
      mayGrant = sql.query(MAY_GRANT, ResultSet::next, needs.toArray());
    }
    return mayGrant
            && sql.update(INSERT, ReservationTable.values(reservation, keepUntil).toArray()) == 1
        ? Optional.of(new ReserveResult.Granted())
        : sql.first(
            "SELECT fingerprint, completion FROM boundpermit_reservation WHERE id_hash = ?",
            new ReservationTable(sql)::existing,
            reservation.key());
  }

  static LossMarks marks(Sql sql, LastGrant last) throws SQLException {
    return sql.query(
        "SELECT *, " + ReservationTable.HAS_LAST_GRANT + " AS has_last FROM boundpermit_store",
        row -> {
          ReservationTable.version(row);
          String newLoss = row.getBoolean("has_last") ? "" : WENT_BACK;
          return new LossMarks(
              row.getLong("created_at"),
              row.getLong("lost_at"),
              row.getString("loss"),
              newLoss,
              "");
        },
        last.expiresAt(),
        last.key());
  }

  private ConsumeStoreException failure(IOException e) {
    return new ConsumeStoreException(Text.printable(path + ": " + e), e);
  }

  /** Also fails if the store is of another version. */
  @CanIgnoreReturnValue
  private static long purgedThrough(Sql sql) throws SQLException {
    return sql.query(
        "SELECT * FROM boundpermit_store",
        row -> {
          ReservationTable.version(row);
          return row.getLong("purged_through");
        });
  }

  @CanIgnoreReturnValue
  private static int purge(Sql sql, Instant now, int most) throws SQLException {
    List<Long> expiries =
        sql.list(
            "DELETE FROM boundpermit_reservation WHERE rowid IN (SELECT rowid "
                + DUE
                + " LIMIT ?) RETURNING expires_at",
            row -> row.getLong(1),
            now.getEpochSecond(),
            most);
    if (!expiries.isEmpty()) {
      sql.update(
          "UPDATE boundpermit_store SET purged_through = max(purged_through, ?)",
          Collections.max(expiries));
    }
    return expiries.size();
  }
}
