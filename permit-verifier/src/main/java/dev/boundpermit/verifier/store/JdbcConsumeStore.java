package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.internal.store.DurableStore;
import dev.boundpermit.verifier.internal.store.DurableStoreSettings;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;

/**
 * A durable store in SQLite, PostgreSQL, MySQL or MariaDB. It purges itself, a few records at a
 * time, as it reserves. Until it is closed, it also looks for lost records and drops expired
 * responses every few seconds in the background.
 *
 * <p>The driver is yours to add: {@code org.xerial:sqlite-jdbc}, {@code org.postgresql:postgresql},
 * {@code com.mysql:mysql-connector-j} or {@code org.mariadb.jdbc:mariadb-java-client}.
 */
public final class JdbcConsumeStore implements QueuedConsumeStore, AutoCloseable {
  /** Few enough that no request waits long behind them. */
  private static final int PURGED_PER_TRANSACTION = 25;

  private final ConsumeDatabase database;
  private final DurableStore durable;

  private JdbcConsumeStore(ConsumeDatabase database, DurableStoreSettings settings) {
    this.database = database;
    durable = settings.open(database, database.wasCreated());
  }

  /** Does what {@link Builder#sqlite} does, with the default settings. */
  public static JdbcConsumeStore sqlite(Path file) {
    return builder().sqlite(file);
  }

  /** Does what {@link Builder#postgres} does, with the default settings. */
  public static JdbcConsumeStore postgres(DataSource source) {
    return builder().postgres(source);
  }

  /** Does what {@link Builder#mysql} does, with the default settings. */
  public static JdbcConsumeStore mysql(DataSource source) {
    return builder().mysql(source);
  }

  /** Starts a store's settings. */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    return durable.reserve(reservation);
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return durable.complete(key, completion);
  }

  @Override
  public CompletableFuture<Optional<ReserveResult>> queueReserve(Reservation reservation) {
    return durable.queueReserve(reservation);
  }

  @Override
  public CompletableFuture<Optional<Boolean>> queueComplete(String key, Completion completion) {
    return durable.queueComplete(key, completion);
  }

  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    database.completeIn(transaction, key, completion);
  }

  @Override
  public boolean resolve(String key, Completion completion, Instant now) {
    return database.resolve(key, completion, durable.keepUntil(now));
  }

  @Override
  public Optional<StoredReservation> find(String key) {
    return database.run(table -> table.find(key));
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    return database.unsettled(afterKey, most);
  }

  @Override
  @CanIgnoreReturnValue
  public long purge(Instant now) {
    return durable.purge(now, PURGED_PER_TRANSACTION);
  }

  @Override
  public void checkWritable(Instant now) {
    durable.checkWritable(now, PURGED_PER_TRANSACTION);
  }

  @Override
  public void markRestored() {
    durable.markRestored();
  }

  @Override
  public ReserveResult reserveToClose(Reservation reservation) {
    return durable.reserveToClose(reservation);
  }

  @Override
  public void markUnprotected() {
    durable.markUnprotected();
  }

  @Override
  public void markProtected() {
    durable.markProtected();
  }

  @Override
  public Optional<Instant> unprotectedUntil() {
    return durable.unprotectedUntil();
  }

  /**
   * Closes the store, but not a data source of yours. From then on, requests are could-not-check.
   */
  @Override
  public void close() {
    durable.stopMaintenance();
    database.close();
  }

  /** Collects a store's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final DurableStoreSettings settings = new DurableStoreSettings();

    private boolean createTables = true;

    private Builder() {}

    /**
     * Sets how long a settled record is kept after its reservation. It is kept until 60 s after its
     * permit's expiry in any case. Records already stored keep their own time. Default: 24 hours.
     */
    @CanIgnoreReturnValue
    public Builder retention(Duration retention) {
      settings.retention(retention);
      return this;
    }

    /**
     * Sets when a call fails: after waiting this long for SQLite's other writers, or for a silent
     * server. From a millisecond to an hour. A request waits only for the verifier's {@code
     * storeDeadline}. Default: 5 s.
     */
    @CanIgnoreReturnValue
    public Builder timeout(Duration timeout) {
      if (timeout.compareTo(Duration.ofMillis(1)) < 0
          || timeout.compareTo(Duration.ofHours(1)) > 0) {
        throw new IllegalArgumentException("the timeout must be from a millisecond to an hour");
      }
      settings.timeout = timeout;
      return this;
    }

    /**
     * Sets whether missing tables are created, and those of an earlier release migrated. Turn it
     * off if you run your own migrations. Default: true.
     */
    @CanIgnoreReturnValue
    public Builder createTables(boolean createTables) {
      this.createTables = createTables;
      return this;
    }

    /**
     * If this call creates the store, assumes that no earlier store was lost. The returned object
     * then accepts permits that were issued before the store was created. Objects that open the
     * store later do not, and none closes such a permit as never used. Use it for tests and single
     * checks only: <b>a server that sets it can pay twice after losing its store</b>. Default:
     * false.
     */
    @CanIgnoreReturnValue
    public Builder assumeFirstStart(boolean assumeFirstStart) {
      settings.assumeFirstStart = assumeFirstStart;
      return this;
    }

    /**
     * Sets whether the store is opened only to read and resolve its records. It is then neither
     * created nor migrated, and does no work in the background. Default: false.
     */
    @CanIgnoreReturnValue
    public Builder forOperator(boolean forOperator) {
      settings.forOperator = forOperator;
      return this;
    }

    /**
     * Sets the clock by which the store dates its creation, for a verifier that has a clock of its
     * own. A loss is dated by the later of this clock and the system's. Default: the system's.
     */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      settings.clock = Objects.requireNonNull(clock, "clock");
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
          new PostgresConsumeDatabase(source, settings.timeout, opening()), settings);
    }

    /**
     * Opens the store in the data source's MySQL or MariaDB database. Each call takes a connection
     * and commits on its own, so give it a pool.
     *
     * @throws ConsumeStoreException if it cannot be reached, a later release wrote it, or the
     *     server's settings could let a permit be used twice
     */
    public JdbcConsumeStore mysql(DataSource source) {
      return new JdbcConsumeStore(
          new MySqlConsumeDatabase(source, settings.timeout, opening()), settings);
    }

    /**
     * Opens a SQLite file, or creates it. Processes of one machine may share it; a network file
     * system must not hold it. Every answer is synced to the disk before it is given.
     *
     * @throws ConsumeStoreException if it cannot be opened, or a later release wrote it
     */
    public JdbcConsumeStore sqlite(Path file) {
      return new JdbcConsumeStore(
          new SqliteConsumeDatabase(file, settings.timeout, opening()), settings);
    }

    private SchemaSetup opening() {
      return new SchemaSetup(createTables, settings.forOperator, settings.clock);
    }
  }
}
