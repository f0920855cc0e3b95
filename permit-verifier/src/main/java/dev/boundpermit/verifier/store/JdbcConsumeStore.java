package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.jws.PermitFormat;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A durable store in SQLite or PostgreSQL. It purges itself, a few records at a time, as it
 * reserves.
 *
 * <p>The driver is yours to add: {@code org.xerial:sqlite-jdbc} or {@code
 * org.postgresql:postgresql}.
 */
public final class JdbcConsumeStore implements ConsumeStore, AutoCloseable {
  /** Few enough that no request waits long behind them. */
  private static final int PURGED_PER_TRANSACTION = 25;

  private final Database database;
  private final Duration retention;

  private JdbcConsumeStore(Database database, Duration retention) {
    this.database = database;
    this.retention = retention;
  }

  /** Does what {@link Builder#sqlite} does, with the default settings. */
  public static JdbcConsumeStore sqlite(Path file) {
    return builder().sqlite(file);
  }

  /** Does what {@link Builder#postgres} does, with the default settings. */
  public static JdbcConsumeStore postgres(DataSource source) {
    return builder().postgres(source);
  }

  /** Starts a store's settings. */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    Instant retained = reservation.reservedAt().plus(retention);
    return database.reserve(
        reservation, Math.max(reservation.keepUntil().getEpochSecond(), retained.getEpochSecond()));
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return database.complete(key, completion);
  }

  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    database.completeIn(transaction, key, completion);
  }

  @Override
  public boolean resolve(String key, Completion completion, Instant now) {
    return database.run(
        table -> table.resolve(key, completion, now.plus(retention).getEpochSecond()));
  }

  @Override
  public Optional<StoredReservation> find(String key) {
    return database.run(table -> table.find(key));
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    return database.run(table -> table.unsettled(afterKey, most));
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    long total = 0;
    int removed;
    do {
      removed = database.purge(now, PURGED_PER_TRANSACTION);
      total += removed;
    } while (removed == PURGED_PER_TRANSACTION);
    return total;
  }

  /**
   * Closes the store, but not a data source of yours. From then on, requests are could-not-check.
   */
  @Override
  public void close() {
    database.close();
  }

  /** Collects a store's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private Duration retention = Duration.ofDays(1);
    private @Nullable Duration timeout;
    private boolean createTables = true;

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
     * Sets when a call fails: after waiting this long for SQLite's other writers (default: 5 s), or
     * for a silent PostgreSQL (default: 30 s). From a millisecond to an hour. A request waits only
     * for the verifier's {@code storeDeadline}.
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
     * Sets whether missing tables are created. Turn it off if you run your own migrations. Default:
     * true.
     */
    @CanIgnoreReturnValue
    public Builder createTables(boolean createTables) {
      this.createTables = createTables;
      return this;
    }

    /**
     * Opens the store in a PostgreSQL database, in the first schema of the search path that has it.
     * Each call takes a connection and commits on its own, so give it a pool.
     *
     * @throws ConsumeStoreException if it cannot be reached, or a later release wrote it
     */
    public JdbcConsumeStore postgres(DataSource source) {
      return new JdbcConsumeStore(
          new Postgres(
              source, Objects.requireNonNullElse(timeout, Duration.ofSeconds(30)), createTables),
          retention);
    }

    /**
     * Opens a SQLite file, or creates it. Processes of one machine may share it; a network file
     * system must not hold it. Every answer is synced to the disk before it is given.
     *
     * @throws ConsumeStoreException if it cannot be opened, or a later release wrote it
     */
    public JdbcConsumeStore sqlite(Path file) {
      return new JdbcConsumeStore(
          new Sqlite(
              file, Objects.requireNonNullElse(timeout, Duration.ofSeconds(5)), createTables),
          retention);
    }
  }
}
