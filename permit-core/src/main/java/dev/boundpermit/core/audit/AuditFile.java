package dev.boundpermit.core.audit;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A signed hash chain of events, in JSON Lines. Events that arrive together share one sync.
 * Thread-safe. A log has one writer: give each process its own file.
 */
public final class AuditFile implements AuditSink, Closeable {
  static final System.Logger LOG = System.getLogger("dev.boundpermit.audit");

  private static final int QUEUE_CHARACTERS = 8 * 1024 * 1024;

  /**
   * Batches are bounded, so that the first events of a long queue do not wait for all the
   * signatures.
   */
  private static final int MOST_IN_GROUP = 512;

  /** One without records asks only whether the file can be written. */
  private record Entry(List<UnsealedRecord> records, int size, CompletableFuture<Void> kept) {}

  private final Path path;
  private final SigningKey key;
  private final long rollOverAt;
  private final Duration checkpointEvery;
  private final WriterLock lock;
  private final ChainFile file;
  private final CheckpointFile checkpoints;
  private final BlockingQueue<Entry> queue = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(QUEUE_CHARACTERS);
  private final Entry end = new Entry(List.of(), 0, new CompletableFuture<>());

  @GuardedBy("queue")
  private boolean closed;

  private AuditFile(Builder builder, Path path, WriterLock lock) throws IOException {
    this.path = path;
    this.lock = lock;
    key = builder.key;
    rollOverAt = builder.rollOverAt;
    checkpointEvery = builder.checkpointEvery;
    checkpoints =
        new CheckpointFile(
            Objects.requireNonNullElse(
                builder.checkpointFile, DurableFiles.beside(path, ".checkpoints")),
            key);
    file = new ChainFile(path, key);
    try {
      checkpoints.start(file.head());
    } catch (IOException e) {
      file.close();
      throw new IOException("cannot write the log's checkpoints: " + e.getMessage(), e);
    }
  }

  /** Opens a log with the default settings; see {@link Builder#open}. */
  public static AuditFile open(Path file, SigningKey key) throws IOException {
    return builder(file, key).open();
  }

  /** Starts the settings of a log. */
  public static Builder builder(Path file, SigningKey key) {
    return new Builder(file, key);
  }

  /** Returns once the event is signed and synced. */
  @Override
  public void record(AuditEvent event) throws IOException {
    await(submit(List.of(event)));
  }

  /**
   * Fails if the file was moved or changed, or if a temporary file beside it cannot be written, as
   * on a full disk. It adds nothing to the log.
   */
  @Override
  public void checkWritable() throws IOException {
    await(submit(List.of()));
  }

  private static void await(CompletableFuture<Void> kept) throws IOException {
    try {
      kept.join();
    } catch (CompletionException e) {
      throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  /**
   * Queues events, which are written side by side: all of them or none. It never waits, and fails
   * if 8 MiB of events are queued.
   */
  @Override
  public CompletableFuture<Void> submit(List<AuditEvent> events) {
    List<UnsealedRecord> records = events.stream().map(event -> event.unsealed).toList();
    long size = 1 + records.stream().mapToLong(UnsealedRecord::size).sum();
    synchronized (queue) {
      if (closed || size > QUEUE_CHARACTERS || !room.tryAcquire((int) size)) {
        return CompletableFuture.failedFuture(
            failure(closed ? "it is closed" : "its queue is full", null));
      }
      Entry entry = new Entry(records, (int) size, new CompletableFuture<>());
      queue.add(entry);
      return entry.kept();
    }
  }

  /** Signs the count and the head of what has been synced, for you to keep elsewhere. */
  public Checkpoint checkpoint() {
    return Checkpoint.of(file.head(), key);
  }

  /** Writes what is queued and a last checkpoint, and lets another writer in. */
  @Override
  public void close() throws IOException {
    synchronized (queue) {
      if (!closed) {
        closed = true;
        queue.add(end);
      }
    }
    try {
      end.kept().join();
    } catch (CompletionException e) {
      throw failure("it did not close: " + e.getCause(), e);
    }
  }

  private void run() {
    try (lock;
        file) {
      long due = System.nanoTime() + checkpointEvery.toNanos();
      for (List<Entry> group = List.of(); !group.contains(end); ) {
        group = nextGroup(due);
        write(group.stream().filter(entry -> !entry.equals(end)).toList());
        if (group.contains(end) || System.nanoTime() - due >= 0) {
          checkpoints.tryAppend(file.head());
          due = System.nanoTime() + checkpointEvery.toNanos();
        }
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      synchronized (queue) {
        closed = true;
      }
      queue.forEach(entry -> entry.kept().completeExceptionally(failure(e.toString(), e)));
      end.kept().completeExceptionally(e);
    }
    end.kept().complete(null);
  }

  private List<Entry> nextGroup(long due) throws InterruptedException {
    List<Entry> group = new ArrayList<>();
    Entry first = queue.poll(due - System.nanoTime(), TimeUnit.NANOSECONDS);
    if (first != null) {
      group.add(first);
      queue.drainTo(group, MOST_IN_GROUP - 1);
    }
    return group;
  }

  private void write(List<Entry> group) {
    List<UnsealedRecord> records = new ArrayList<>();
    group.forEach(entry -> records.addAll(entry.records()));
    IOException failure = group.isEmpty() ? null : append(records);
    for (Entry entry : group) {
      room.release(entry.size());
      if (failure == null) {
        entry.kept().complete(null);
      } else {
        entry.kept().completeExceptionally(failure);
      }
    }
  }

  private @Nullable IOException append(List<UnsealedRecord> records) {
    try {
      if (records.isEmpty()) {
        file.checkWritable();
        return null;
      }
      // A file is rolled over only when there is a record for the next one, so the live file always
      // has the last record.
      if (file.length() >= rollOverAt) {
        file.rollOver();
        checkpoints.tryAppend(file.head());
      }
      file.append(records);
      return null;
    } catch (IOException | RuntimeException | Error e) {
      return failure(e.getClass() == IOException.class ? e.getMessage() : e.toString(), e);
    }
  }

  private IOException failure(@Nullable String why, @Nullable Throwable cause) {
    return new IOException(
        Text.printable("cannot write the audit log " + path + ": " + why), cause);
  }

  /** Collects a log's settings. Not thread-safe. */
  public static final class Builder {
    private final Path file;
    private final SigningKey key;
    private long rollOverAt = 256 * 1024 * 1024;
    private @Nullable Path checkpointFile;
    private Duration checkpointEvery = Duration.ofMinutes(1);

    private Builder(Path file, SigningKey key) {
      this.file = requireNonNull(file, "file");
      this.key = requireNonNull(key, "key");
    }

    /**
     * Sets the size from which the file is renamed for its last seq, and a new one goes on with the
     * chain. Nothing is ever deleted. At least 1 KiB. Default: 256 MiB.
     */
    @CanIgnoreReturnValue
    public Builder rollOverAt(long bytes) {
      if (bytes < 1024) {
        throw new IllegalArgumentException("a log rolls over at no less than 1024 bytes");
      }
      this.rollOverAt = bytes;
      return this;
    }

    /**
     * Sets where checkpoints are appended. Default: the log's name with {@code .checkpoints}, which
     * proves nothing until you copy it elsewhere.
     */
    @CanIgnoreReturnValue
    public Builder checkpointFile(Path file) {
      this.checkpointFile = requireNonNull(file, "file");
      return this;
    }

    /**
     * Sets how often a log that has grown gets a checkpoint, from a second to a day. It gets one
     * too when it opens, rolls over and closes. Default: a minute.
     */
    @CanIgnoreReturnValue
    public Builder checkpointEvery(Duration interval) {
      this.checkpointEvery =
          PermitFormat.wholeSeconds(
              "the time between checkpoints", interval, 1, Duration.ofDays(1));
      return this;
    }

    /**
     * Starts the log, or continues it from its last record, without reading the rest. A torn last
     * line is moved to a file beside it.
     *
     * @throws IOException if it has another writer, or its last record is damaged or another key's
     */
    public AuditFile open() throws IOException {
      if (isNoRegularFile(file)) {
        throw new FileSystemException(
            file.toString(),
            null,
            "a log must be a regular file; for unsigned lines on standard output, use --audit -,"
                + " boundpermit.audit-console or AuditSink.console()");
      } else if (checkpointFile != null && isNoRegularFile(checkpointFile)) {
        throw new FileSystemException(
            checkpointFile.toString(),
            null,
            "cannot write the log's checkpoints: it is no regular file");
      }
      Path real = real(file);
      if (checkpointFile != null && real(checkpointFile).equals(real)) {
        throw new IllegalArgumentException("the checkpoints need another file than the log");
      }
      WriterLock lock = WriterLock.on(real);
      try {
        AuditFile log = new AuditFile(this, real, lock);
        DaemonThreads.start("audit", log::run);
        return log;
      } catch (IOException | RuntimeException e) {
        lock.close();
        throw e;
      }
    }

    /** A stream that is redirected to a file gets other output too, which would break the chain. */
    private static boolean isNoRegularFile(Path file) {
      return DurableFiles.namesStream(file) || (Files.exists(file) && !Files.isRegularFile(file));
    }

    private static Path real(Path file) throws IOException {
      return Files.exists(file) || Files.isSymbolicLink(file)
          ? file.toRealPath()
          : DurableFiles.folderOf(file).toRealPath().resolve(file.getFileName());
    }
  }
}
