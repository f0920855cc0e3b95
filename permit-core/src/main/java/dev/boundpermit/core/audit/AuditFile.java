package dev.boundpermit.core.audit;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A signed hash chain of events, in JSON Lines. Events that arrive together share one sync.
 * Thread-safe. A log has one writer: give each process its own file.
 */
public final class AuditFile implements AuditSink, Closeable {
  static final System.Logger LOG = System.getLogger("dev.boundpermit.audit");

  private final Signer key;
  private final ChainFile file;
  private final EventWriter writer;

  private AuditFile(Builder builder, Path path, @Nullable PreviousKey previous) throws IOException {
    key = builder.key;
    CheckpointFile checkpoints =
        new CheckpointFile(
            Objects.requireNonNullElse(
                builder.checkpointFile, DurableFiles.beside(path, ".checkpoints")),
            key);
    file = new ChainFile(path, key, previous);
    try {
      checkpoints.start(file.head());
    } catch (IOException | SigningException e) {
      file.close();
      throw new IOException("cannot write the log's checkpoints: " + e.getMessage(), e);
    }
    writer = new EventWriter(path, file, checkpoints, builder.rollOverAt, builder.checkpointEvery);
  }

  /** Opens a log with the default settings; see {@link Builder#open}. */
  public static AuditFile open(Path file, Signer key) throws IOException {
    return builder(file, key).open();
  }

  /** Starts the settings of a log. */
  public static Builder builder(Path file, Signer key) {
    return new Builder(file, key);
  }

  /** Returns once the event is signed and synced. If the signer fails, it is not written. */
  @Override
  public void record(AuditEvent event) throws IOException {
    await(writer.submit(List.of(event), false));
  }

  /**
   * Fails if the signer does, if the file was moved or changed, or if a temporary file beside it
   * cannot be written, as on a full disk. It adds nothing to the log.
   */
  @Override
  public void checkWritable() throws IOException {
    await(writer.submit(List.of(), false));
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
   * if 8 MiB of events are queued. While the signer fails, the events stay queued.
   */
  @Override
  public CompletableFuture<Void> submit(List<AuditEvent> events) {
    return writer.submit(events, !events.isEmpty());
  }

  /** Signs the count and the head of what has been synced, for you to keep elsewhere. */
  public Checkpoint checkpoint() {
    return Checkpoint.of(file.head(), key);
  }

  /**
   * Writes what is queued and a last checkpoint, and lets another writer in.
   *
   * @throws IOException saying how many events were not written, if the signer fails now
   */
  @Override
  public void close() throws IOException {
    writer.close();
  }

  /** Collects a log's settings. Not thread-safe. */
  public static final class Builder {
    private final Path file;
    private final Signer key;
    private long rollOverAt = 256 * 1024 * 1024;
    private @Nullable Path checkpointFile;
    private Duration checkpointEvery = Duration.ofMinutes(1);

    private Builder(Path file, Signer key) {
      this.file = requireNonNull(file, "file");
      this.key = CheckedSigner.of(key);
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
     * @throws IOException if it has another writer, or its last record is damaged or another key's,
     *     or the signer fails
     */
    public AuditFile open() throws IOException {
      return open(null);
    }

    /**
     * Writes a {@link KeyChange} from the key that has signed the log so far to this builder's, and
     * closes the log. A log that is already under the new key stays as it is.
     *
     * <p>Call it once, and not at every start. It accepts any log that the previous key signed, so
     * a thief of that key could replace the log and wait for the next call.
     */
    public void changeKeyFrom(Signer previous) throws IOException {
      changeFrom(new PreviousKey(previous.verificationKey(), CheckedSigner.of(previous)));
    }

    /**
     * Does what {@link #changeKeyFrom} does, for a key that can no longer sign. An auditor accepts
     * such a change only after getting the new public key from you.
     */
    public void changeKeyFromLost(VerificationKey previous) throws IOException {
      changeFrom(new PreviousKey(previous, null));
    }

    private void changeFrom(PreviousKey previous) throws IOException {
      if (previous.key().thumbprint().equals(key.verificationKey().thumbprint())) {
        throw new IllegalArgumentException("the log's new key is the same as its previous one");
      }
      open(previous).close();
    }

    private AuditFile open(@Nullable PreviousKey previous) throws IOException {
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
        AuditFile log = new AuditFile(this, real, previous);
        DaemonThreads.start("audit", () -> log.writer.run(lock));
        return log;
      } catch (SigningException e) {
        lock.close();
        throw new IOException("the log's key was not changed: " + e.getMessage(), e);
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
