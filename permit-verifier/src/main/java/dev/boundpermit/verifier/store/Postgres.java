package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.Connections;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.Work;
import dev.boundpermit.core.internal.text.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** The store in PostgreSQL. Each call sends its whole transaction at once, in one round trip. */
final class Postgres implements Database {
  /**
   * Whatever the pool's defaults: the reserve's second look needs a new snapshot, and its answer
   * must be on the disk. A wait for a lock ends before the verifier's deadline, which leaves the
   * permit unused.
   */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SELECT set_config('lock_timeout', '1s', true), CASE WHEN current_setting('synchronous_commit') = 'off'
        THEN set_config('synchronous_commit', 'on', true) END;
      """;

  /**
   * The insert comes first. If it succeeds only because a purge has just removed this very id, the
   * select after it sees the mark that the purge raised.
   */
  private static final String RESERVE =
      """
      INSERT INTO %s SELECT %s FROM boundpermit_store WHERE format_version = %s AND purged_through < ?
        ON CONFLICT (id_hash) DO NOTHING;
      SELECT format_version, purged_through, fingerprint, completion
        FROM boundpermit_store LEFT JOIN boundpermit_reservation ON id_hash = ?"""
          .formatted(ReservationTable.COLUMNS, ReservationTable.NEW_ROW, ReservationTable.VERSION);

  private static final String PURGE =
      """
      WITH gone AS (
        DELETE FROM boundpermit_reservation WHERE id_hash = ANY (ARRAY(
          SELECT id_hash FROM boundpermit_reservation
          WHERE state IN ('effected', 'nothing-done') AND keep_until < ?
            AND (SELECT format_version FROM boundpermit_store) = %s
          ORDER BY keep_until LIMIT ? FOR UPDATE SKIP LOCKED))
        RETURNING expires_at),
      mark AS (
        UPDATE boundpermit_store SET purged_through = greatest(purged_through, (SELECT max(expires_at) FROM gone))
        WHERE EXISTS (SELECT 1 FROM gone))
      SELECT count(*) FROM gone"""
          .formatted(ReservationTable.VERSION);

  private static final String DIVISION_BY_ZERO = "22012";
  private static final String UNDEFINED_TABLE = "42P01";
  private static final int RESERVES_PER_PURGE = 64;
  private static final int PURGED_AT_ONCE = 256;
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final DataSource source;
  private final Duration timeout;
  private final AtomicInteger reserves = new AtomicInteger();
  private volatile boolean closed;

  Postgres(DataSource source, Duration timeout, boolean createTables) {
    this.source = source;
    this.timeout = timeout;
    var unused = run(table -> prepare(table, createTables));
  }

  @Override
  public ReserveResult reserve(Reservation reservation, long keepUntil) {
    if (reserves.incrementAndGet() % RESERVES_PER_PURGE == 0) {
      try {
        var unused = purge(reservation.reservedAt(), PURGED_AT_ONCE);
      } catch (ConsumeStoreException e) {
        LOG.log(System.Logger.Level.WARNING, "a purge failed: " + e.getMessage());
      }
    }
    return run(
        table -> {
          if (Thread.currentThread().isInterrupted()) {
            throw new SQLException("nobody waits for this reservation any more");
          }
          return reserve(table, reservation, keepUntil);
        });
  }

  @Override
  public int purge(Instant now, int most) {
    return run(
        table ->
            table.sql().first(PURGE, row -> row.getInt(1), now.getEpochSecond(), most).orElse(0));
  }

  @Override
  public <T> T run(Work<T> work) {
    if (closed) {
      throw new ConsumeStoreException("the store is closed");
    }
    try {
      return Connections.borrowing(
          source,
          timeout,
          connection -> {
            try {
              return work.run(new ReservationTable(Sql.framed(connection, BEGIN, "; COMMIT")));
            } catch (SQLException e) {
              Connections.rollBack(connection, e);
              throw e;
            }
          });
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /**
   * The division fails the transaction in the server, even if the caller swallows our exception.
   */
  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    String sql =
        "WITH done AS ("
            + ReservationTable.COMPLETE
            + " RETURNING 1) SELECT 1 / count(*) FROM done";
    try {
      if (transaction.getAutoCommit()) {
        throw new IllegalArgumentException(
            "the connection is in no transaction: auto-commit is on");
      }
      Sql.on(transaction).update(sql, completion.outcome().code(), completion.encode(), key);
    } catch (SQLException e) {
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? new ConsumeStoreException(
              "the record is no longer open, so this transaction has failed", e)
          : failure(e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  private static ReserveResult reserve(
      ReservationTable table, Reservation reservation, long keepUntil) throws SQLException {
    long expiresAt = reservation.expiresAt().getEpochSecond();
    List<Object> values = new ArrayList<>(ReservationTable.values(reservation, keepUntil));
    values.addAll(List.of(expiresAt, reservation.key()));
    return table
        .sql()
        .execute(
            RESERVE,
            statement -> {
              boolean inserted = statement.getUpdateCount() == 1;
              statement.getMoreResults();
              ResultSet row = statement.getResultSet();
              ReservationTable.requireVersion(row);
              if (expiresAt <= row.getLong("purged_through")) {
                if (inserted) {
                  table
                      .sql()
                      .update(
                          "DELETE FROM boundpermit_reservation WHERE id_hash = ? AND state = 'open'",
                          reservation.key());
                }
                return new ReserveResult.Purged();
              } else if (row.getString("fingerprint") == null) {
                throw new SQLException("an earlier record with this id was purged during the call");
              }
              return inserted ? new ReserveResult.Granted() : ReservationTable.existing(row);
            },
            values.toArray());
  }

  private static Optional<StoredReservation> prepare(ReservationTable table, boolean createTables)
      throws SQLException {
    String product = table.sql().connection().getMetaData().getDatabaseProductName();
    if (!product.equals("PostgreSQL")) {
      throw new SQLException("the data source leads to " + product + " instead");
    }
    try (Statement statement = table.sql().connection().createStatement()) {
      // The lock is for nodes that start together.
      statement.execute(
          "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('boundpermit'))");
      try (ResultSet row =
          statement.executeQuery(
              """
              SELECT count(*), current_setting('fsync') FROM pg_class
              WHERE relname = 'boundpermit_store' AND pg_table_is_visible(oid)""")) {
        row.next();
        if (row.getString(2).equals("off")) {
          LOG.log(
              System.Logger.Level.WARNING,
              "PostgreSQL has fsync off: after a power loss, used permits may work again");
        }
        if (createTables && row.getInt(1) == 0) {
          Schemas.create(
              table.sql().connection(), Database.class.getResourceAsStream("postgresql-1.sql"));
        }
      }
      statement.execute("COMMIT");
    }
    return table.find("");
  }

  private static ConsumeStoreException failure(SQLException e) {
    String message =
        UNDEFINED_TABLE.equals(e.getSQLState())
            ? "the store's tables are not there; a verifier creates them, or postgresql-1.sql does"
            : Objects.toString(e.getMessage(), "").lines().findFirst().orElse("");
    return new ConsumeStoreException("PostgreSQL: " + Text.printable(message), e);
  }
}
