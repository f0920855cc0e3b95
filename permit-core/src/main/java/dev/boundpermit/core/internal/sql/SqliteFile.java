package dev.boundpermit.core.internal.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One connection to a SQLite file. Writers that come together share a synced transaction. */
public final class SqliteFile {
  private static final String WRITE = "BEGIN IMMEDIATE";
  private static final int SQLITE_BUSY = 5;
  private static final Duration BUSY_PAUSE = Duration.ofMillis(5);

  /** Makes the exception that the file's user throws. */
  public interface Failure {
    RuntimeException of(String message, Throwable cause);
  }

  private final Failure failure;
  private final Path file;
  private final Duration timeout;
  private final Connection connection;
  private final Sql sql;
  private final GroupCommit writes;
  private final @Nullable Object identity;
  private final ReentrantLock lock = new ReentrantLock(true);

  private SqliteFile(Path file, Duration timeout, Failure failure, Connection connection)
      throws IOException {
    this.failure = failure;
    this.file = file;
    this.timeout = timeout;
    this.connection = connection;
    this.identity = identityOf(file);
    this.sql = Sql.keeping(connection);
    this.writes = new GroupCommit(work -> locked(WRITE, work), timeout);
  }

  public static SqliteFile open(Path file, Duration timeout, Failure failure, Work<?> setUp) {
    Connection connection = connect(file, failure);
    try {
      SqliteFile database = new SqliteFile(file, timeout, failure, connection);
      database.execute("PRAGMA busy_timeout = " + timeout.toMillis());
      database.useWriteAheadLog();
      database.execute("PRAGMA synchronous = FULL");
      // On macOS a plain fsync leaves the data in the drive's cache.
      database.execute("PRAGMA fullfsync = ON");
      database.commit(WRITE, setUp);
      return database;
    } catch (SQLException | IOException e) {
      try {
        connection.close();
      } catch (SQLException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw named(file, e, failure);
    }
  }

  /** Runs work atomically, and returns when it is on the disk. */
  public <T> T transaction(Work<T> work) {
    try {
      return writes.run(work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /** The same, but an interrupt during the wait withdraws work that has not started. */
  public <T> T transactionUnlessInterrupted(Work<T> work) {
    try {
      return writes.runUnlessInterrupted(work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /** Runs work that only reads. It neither waits for another process's writes nor holds them up. */
  public <T> T read(Work<T> work) {
    try {
      return locked("BEGIN DEFERRED", work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  @CanIgnoreReturnValue
  private <T> T locked(String begin, Work<T> work) throws SQLException {
    // A thread that is being stopped must still be able to store what it did.
    boolean interrupted = Thread.interrupted();
    try {
      if (!lock.tryLock(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new SQLException("other threads kept it busy for " + timeout.toMillis() + " ms");
      }
      try {
        return commit(begin, work);
      } finally {
        lock.unlock();
      }
    } catch (InterruptedException e) {
      interrupted = true;
      throw new SQLException("interrupted", e);
    } catch (IOException e) {
      throw new SQLException(e.getMessage(), e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public void close() {
    lock.lock();
    try {
      connection.close();
    } catch (SQLException e) {
      throw named(file, e, failure);
    } finally {
      lock.unlock();
    }
  }

  @CanIgnoreReturnValue
  private <T> T commit(String begin, Work<T> work) throws SQLException, IOException {
    if (connection.isClosed()) {
      throw new SQLException("it is closed");
    }
    // SQLite would go on writing to a deleted file, which no other process and no restart can see.
    if (!Files.exists(file) || !Objects.equals(identity, identityOf(file))) {
      throw new IOException("the file was removed or replaced while it was open");
    }
    try {
      sql.update(begin);
      T result = work.run(sql);
      sql.update("COMMIT");
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      Connections.rollBack(connection, e);
      throw e;
    }
  }

  /** SQLite does not wait when two processes switch a new file's journal at once. */
  private void useWriteAheadLog() throws SQLException {
    long start = System.nanoTime();
    while (true) {
      try {
        execute("PRAGMA journal_mode = WAL");
        return;
      } catch (SQLException e) {
        if (e.getErrorCode() != SQLITE_BUSY || System.nanoTime() - start > timeout.toNanos()) {
          throw e;
        }
        LockSupport.parkNanos(BUSY_PAUSE.toNanos());
      }
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static Connection connect(Path file, Failure failure) {
    // As a URI, so that a file called :memory:, or one with a question mark, is a file.
    String url = "jdbc:sqlite:" + file.toUri().toASCIIString();
    try {
      // DriverManager does not find by itself a driver that lies inside a web application.
      Class.forName("org.sqlite.JDBC");
      Properties settings = new Properties();
      // Or else the driver follows each insert with a query.
      settings.setProperty("jdbc.get_generated_keys", "false");
      return DriverManager.getConnection(url, settings);
    } catch (ClassNotFoundException e) {
      throw failure.of("a SQLite file needs the dependency org.xerial:sqlite-jdbc", e);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  private static @Nullable Object identityOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  private static RuntimeException named(Path file, Exception cause, Failure failure) {
    return failure.of(Text.printable(file + ": " + cause.getMessage()), cause);
  }
}
