package dev.boundpermit.core.internal.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One connection to a SQLite file. Writers that come together share a synced transaction. */
public final class SqliteFile {
  /**
   * How much a health check writes. A write that fails on a full disk leaves the room that it found
   * in the write-ahead log, so a check that wrote fewer pages than a request would fit in there.
   */
  public static final int PROBE_BYTES = 64 * 1024;

  private static final String WRITE = "BEGIN IMMEDIATE";
  private static final int SQLITE_BUSY = 5;
  private static final Duration BUSY_PAUSE = Duration.ofMillis(5);
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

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
  private final GroupCommit unsyncedWrites;
  private final @Nullable Object identity;
  private final ReentrantLock lock = new ReentrantLock(true);
  private @Nullable FileTime modified;
  private boolean syncs = true;

  private SqliteFile(Path file, Duration timeout, Failure failure, Connection connection)
      throws IOException {
    this.failure = failure;
    this.file = file;
    this.timeout = timeout;
    this.connection = connection;
    this.identity = attributesOf(file).fileKey();
    this.sql = Sql.keeping(connection);
    this.writes = new GroupCommit(work -> locked(WRITE, true, work), timeout);
    this.unsyncedWrites = new GroupCommit(work -> locked(WRITE, false, work), timeout);
  }

  public static SqliteFile open(
      Path file, Duration timeout, Failure failure, SqlOperation<?> setUp) {
    Connection connection = connect(file, failure);
    try {
      SqliteFile database = new SqliteFile(file, timeout, failure, connection);
      database.execute("PRAGMA busy_timeout = " + timeout.toMillis());
      database.useWriteAheadLog();
      database.execute("PRAGMA synchronous = FULL");
      // On macOS a plain fsync leaves the data in the drive's cache.
      database.execute("PRAGMA fullfsync = ON");
      // The bytes of what is deleted must leave the file.
      database.execute("PRAGMA secure_delete = ON");
      database.makePrivate();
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
  public <T> T transaction(SqlOperation<T> work) {
    try {
      return writes.run(work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /**
   * Runs work atomically, and does not wait for the disk. A power cut can undo it, until a later
   * {@link #transaction} that writes has returned.
   */
  public <T> T unsyncedTransaction(SqlOperation<T> work) {
    try {
      return unsyncedWrites.run(work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /**
   * Does what {@link #transaction} does, but an interrupt during the wait withdraws work that has
   * not started.
   */
  public <T> T transactionUnlessInterrupted(SqlOperation<T> work) {
    try {
      return writes.runUnlessInterrupted(work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /** Does what {@link #transaction} does, on this thread, for a caller that groups its own work. */
  public <T> T ungroupedTransaction(SqlOperation<T> work) {
    try {
      return locked(WRITE, true, work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /** Runs work that only reads. It neither waits for another process's writes nor holds them up. */
  public <T> T read(SqlOperation<T> work) {
    try {
      return locked("BEGIN DEFERRED", true, work);
    } catch (SQLException e) {
      throw named(file, e, failure);
    }
  }

  /**
   * Moves the write-ahead log into the file, and cuts it to nothing. While another process reads or
   * writes, it does what it can without waiting.
   */
  public void emptyWriteAheadLog() {
    lock.lock();
    try {
      execute("PRAGMA busy_timeout = 0");
      try {
        execute("PRAGMA wal_checkpoint(TRUNCATE)");
      } finally {
        execute("PRAGMA busy_timeout = " + timeout.toMillis());
      }
    } catch (SQLException e) {
      throw named(file, e, failure);
    } finally {
      lock.unlock();
    }
  }

  /** Rewrites the file without its unused bytes. A failure changes nothing, and is only logged. */
  public void vacuum() {
    lock.lock();
    try {
      execute("VACUUM");
    } catch (SQLException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          Text.printable(file + " may still hold deleted data; run VACUUM: " + e.getMessage()));
    } finally {
      lock.unlock();
    }
  }

  @CanIgnoreReturnValue
  private <T> T locked(String begin, boolean mustSync, SqlOperation<T> work) throws SQLException {
    // A thread that is being stopped must still be able to store what it did.
    boolean interrupted = Thread.interrupted();
    try {
      if (!lock.tryLock(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new SQLException("other threads kept it busy for " + timeout.toMillis() + " ms");
      }
      try {
        if (syncs != mustSync && !connection.isClosed()) {
          execute("PRAGMA synchronous = " + (mustSync ? "FULL" : "NORMAL"));
          syncs = mustSync;
        }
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
  private <T> T commit(String begin, SqlOperation<T> work) throws SQLException, IOException {
    if (connection.isClosed()) {
      throw new SQLException("it is closed");
    }
    // SQLite would go on writing to a deleted file, which no other process and no restart can see.
    BasicFileAttributes found;
    try {
      found = attributesOf(file);
    } catch (NoSuchFileException removed) {
      found = null;
    }
    if (found == null || !Objects.equals(identity, found.fileKey())) {
      throw new IOException("the file was removed or replaced while it was open");
    }
    // SQLite does not notice a file that is overwritten in place, and would answer from its cache.
    if (!found.lastModifiedTime().equals(modified)) {
      modified = found.lastModifiedTime();
      execute("PRAGMA shrink_memory");
    }
    try {
      sql.update(begin);
      T result = work.run(sql);
      sql.update("COMMIT");
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      sql.rollBack(e);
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

  /** The first release left these files readable by everyone. */
  private void makePrivate() throws IOException {
    Path real = file.toRealPath();
    for (String suffix : List.of("", "-wal", "-shm")) {
      try {
        DurableFiles.closeToOthers(DurableFiles.beside(real, suffix));
      } catch (IOException notOurs) {
        LOG.log(
            System.Logger.Level.WARNING,
            Text.printable("could not make " + real + suffix + " private: " + notOurs));
      }
    }
  }

  private static Connection connect(Path file, Failure failure) {
    try {
      return SqliteDriver.connect(file);
    } catch (AccessDeniedException e) {
      throw failure.of(Text.printable(file + ": permission denied"), e);
    } catch (SQLException | IOException e) {
      throw named(file, e, failure);
    }
  }

  private static BasicFileAttributes attributesOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class);
  }

  private static RuntimeException named(Path file, Exception cause, Failure failure) {
    return failure.of(Text.printable(file + ": " + cause.getMessage()), cause);
  }
}
