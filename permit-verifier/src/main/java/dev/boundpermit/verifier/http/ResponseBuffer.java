package dev.boundpermit.verifier.http;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A response's body: in memory up to one byte past what can be stored, and the rest in a private
 * file.
 */
final class ResponseBuffer extends OutputStream {
  private final int inMemory;
  private final ByteArrayOutputStream head = new ByteArrayOutputStream();
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable Path file;
  private @Nullable OutputStream tail;
  private long size;
  private boolean sealed;

  ResponseBuffer(int storedBytes) {
    this.inMemory = storedBytes + 1;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    lock.lock();
    try {
      if (sealed) {
        throw new IOException("the response has been sent");
      }
      int kept = Math.min(length, inMemory - head.size());
      head.write(bytes, offset, kept);
      if (kept < length) {
        tail().write(bytes, offset + kept, length - kept);
      }
      size += length;
    } finally {
      lock.unlock();
    }
  }

  /** Ends the writing, and returns what is in memory. */
  @CanIgnoreReturnValue
  byte[] seal() {
    lock.lock();
    try {
      sealed = true;
      return head.toByteArray();
    } finally {
      lock.unlock();
    }
  }

  long size() {
    return size;
  }

  /** Opens what did not fit into memory. */
  InputStream openTail() throws IOException {
    if (tail == null || file == null) {
      throw new IOException("the response has been sent");
    }
    tail.close();
    return Files.newInputStream(file);
  }

  @SuppressWarnings("try") // The resource is only there to be closed.
  void clear() {
    lock.lock();
    try (OutputStream unused = tail) {
      head.reset();
      size = 0;
      if (file != null) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      GateReporter.LOG.log(
          System.Logger.Level.WARNING, "a response's temporary file was not removed", e);
    } finally {
      tail = null;
      file = null;
      lock.unlock();
    }
  }

  private OutputStream tail() throws IOException {
    if (tail == null) {
      file = Files.createTempFile("boundpermit", ".response");
      tail = new BufferedOutputStream(Files.newOutputStream(file));
    }
    return tail;
  }
}
