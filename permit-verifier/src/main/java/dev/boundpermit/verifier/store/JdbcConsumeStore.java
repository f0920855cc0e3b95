package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.jws.PermitFormat;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/**
 * A durable store in a database. It purges itself, a few records with each reservation.
 *
 * <p>The driver is yours to add: {@code org.xerial:sqlite-jdbc}.
 */
public final class JdbcConsumeStore implements ConsumeStore, AutoCloseable {
  /** More than the one record that a reservation adds, so that a backlog shrinks. */
  private static final int PURGED_PER_RESERVE = 8;

  private static final int PURGED_PER_TRANSACTION = 500;

  private final SqliteFile database;
  private final Duration retention;

  private JdbcConsumeStore(SqliteFile database, Duration retention) {
    this.database = database;
    this.retention = retention;
  }

  /** Does what {@link Builder#sqlite} does, with the default settings. */
  public static JdbcConsumeStore sqlite(Path file) {
    return builder().sqlite(file);
  }

  /** Starts a store's settings. */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    return database.transaction(
        connection -> {
          ReservationTable table = ReservationTable.in(connection);
          table.purge(reservation.reservedAt(), PURGED_PER_RESERVE);
          return table.reserve(reservation, retention);
        });
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return database.transaction(
        connection -> ReservationTable.in(connection).complete(key, completion));
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    long total = 0;
    int removed;
    do {
      removed =
          database.transaction(
              connection -> ReservationTable.in(connection).purge(now, PURGED_PER_TRANSACTION));
      total += removed;
    } while (removed == PURGED_PER_TRANSACTION);
    return total;
  }

  /** Closes the database. From then on, requests are could-not-check. */
  @Override
  public void close() {
    database.close();
  }

  /** Collects a store's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private Duration retention = Duration.ofDays(1);
    private Duration timeout = Duration.ofSeconds(5);

    private Builder() {}

    /**
     * Sets how long a settled record is kept after its reservation. It is kept until 60 s after its
     * permit's expiry in any case. Records already stored keep their own time. Default: 24 hours.
     */
    @CanIgnoreReturnValue
    public Builder retention(Duration retention) {
      this.retention =
          PermitFormat.wholeSeconds("the retention", retention, 0, Duration.ofDays(36_500));
      return this;
    }

    /**
     * Sets how long a call waits for other threads, and again for other processes, before it fails.
     * From a millisecond to an hour. Default: 5 s.
     */
    @CanIgnoreReturnValue
    public Builder timeout(Duration timeout) {
      if (timeout.compareTo(Duration.ofMillis(1)) < 0
          || timeout.compareTo(Duration.ofHours(1)) > 0) {
        throw new IllegalArgumentException("the timeout must be from a millisecond to an hour");
      }
      this.timeout = timeout;
      return this;
    }

    /**
     * Opens a SQLite file, or creates it. Processes of one machine may share it; a network file
     * system must not hold it. Every answer is synced to the disk before it is given.
     *
     * @throws ConsumeStoreException if it cannot be opened, or a later release wrote it
     */
    public JdbcConsumeStore sqlite(Path file) {
      return new JdbcConsumeStore(
          SqliteFile.open(file, timeout, ReservationTable::createIfAbsent), retention);
    }
  }
}
