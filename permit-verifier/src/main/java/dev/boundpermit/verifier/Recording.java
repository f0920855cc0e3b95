package dev.boundpermit.verifier;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.recording.RecordedRequest;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * A file of whole requests with their verdicts, for a {@link Replay}. <b>It holds bodies and
 * permits</b>, so it has mode 0600. It is not an audit log: it is neither signed nor synced to
 * disk, and requests go on when it cannot be written. Thread-safe.
 */
public final class Recording implements Closeable {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final Path path;
  private final long maxBytes;
  private final OutputStream out;
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicLong missed = new AtomicLong();
  private long bytes;
  private volatile boolean stopped;

  private Recording(Path path, long maxBytes) throws IOException {
    this.path = path;
    this.maxBytes = maxBytes;
    // Not a FileChannel, which would be closed for everyone when one request's thread is
    // interrupted.
    out = new FileOutputStream(path.toFile(), true);
    bytes = Files.size(path);
  }

  /** Opens a recording that stops at 1 GiB. */
  public static Recording appendTo(Path file) throws IOException {
    return appendTo(file, 1L << 30);
  }

  /**
   * Opens a recording that stops when the file would pass this size. Unauthenticated requests are
   * recorded too, and count towards it.
   */
  public static Recording appendTo(Path file, long maxBytes) throws IOException {
    if (maxBytes < 1) {
      throw new IllegalArgumentException("a recording's size must be at least 1");
    } else if (DurableFiles.namesStream(file)
        || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new FileSystemException(file.toString(), null, "a recording must be a regular file");
    } else if (Files.exists(file)
        && Files.exists(DurableFiles.beside(file.toRealPath(), ".lock"))) {
      throw new FileSystemException(
          file.toString(), null, "this is an audit log, which must not hold requests");
    } else if (!Files.exists(file)) {
      Files.createFile(file, DurableFiles.ownerOnly(file));
    }
    requireRecording(file);
    DurableFiles.restrictToOwner(file);
    try (RandomAccessFile tail = new RandomAccessFile(file.toFile(), "rw")) {
      if (!DurableFiles.endsLine(tail)) {
        tail.write('\n');
      }
    }
    LOG.log(
        System.Logger.Level.WARNING,
        Text.printable(
            "requests are recorded in "
                + file
                + ", with their bodies and permits; it has mode 0600"));
    return new Recording(file, maxBytes);
  }

  /** Returns how many requests were left out, since they were over 16 MiB or it had stopped. */
  public long missed() {
    return missed.get();
  }

  @Override
  public void close() throws IOException {
    lock.lock();
    try {
      stopped = true;
      out.close();
    } finally {
      lock.unlock();
    }
  }

  void add(Supplier<RecordedRequest> request) {
    try {
      if (stopped || !write((request.get().toJson() + '\n').getBytes(US_ASCII))) {
        missed.incrementAndGet();
      }
    } catch (RuntimeException | Error e) {
      missed.incrementAndGet();
    }
  }

  private boolean write(byte[] line) {
    lock.lock();
    try {
      if (stopped || line.length > RecordedRequest.MAX_LINE_BYTES) {
        return false;
      } else if (bytes + line.length > maxBytes) {
        throw new IOException("it would pass " + maxBytes + " bytes");
      }
      out.write(line);
      bytes += line.length;
      return true;
    } catch (IOException e) {
      stopped = true;
      LOG.log(
          System.Logger.Level.WARNING,
          Text.printable("the recording " + path + " has stopped: " + e.getMessage()));
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** A mistyped path must not append request bodies to an audit log or a trust file. */
  private static void requireRecording(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      String start = new String(ByteOrderMark.strip(in.readNBytes(256)), US_ASCII).stripLeading();
      String expected = "{\"format\":\"boundpermit-recording/";
      if (!start.startsWith(expected) && !expected.startsWith(start)) {
        throw new FileSystemException(
            file.toString(), null, "the file exists, and is not a recording");
      }
    }
  }
}
