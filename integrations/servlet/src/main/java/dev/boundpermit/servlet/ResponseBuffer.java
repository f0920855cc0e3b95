package dev.boundpermit.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A response's body: in memory up to one byte past what can be stored, and the rest in a private
 * file.
 */
final class ResponseBuffer extends ServletOutputStream {
  private final int inMemory;
  private final Consumer<Runnable> asyncThread;
  private final ByteArrayOutputStream head = new ByteArrayOutputStream();
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable Path file;
  private @Nullable OutputStream tail;
  private long size;
  private boolean sealed;

  ResponseBuffer(int storedBytes, Consumer<Runnable> asyncThread) {
    this.inMemory = storedBytes + 1;
    this.asyncThread = asyncThread;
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

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    asyncThread.accept(
        () -> {
          try {
            listener.onWritePossible();
          } catch (IOException | RuntimeException e) {
            listener.onError(e);
          }
        });
  }

  /** Ends the writing, and returns what is in memory. */
  byte[] seal() {
    lock.lock();
    try {
      sealed = true;
      return head.toByteArray();
    } finally {
      lock.unlock();
    }
  }

  void sendTo(HttpServletResponse response) throws IOException {
    response.setContentLengthLong(size);
    head.writeTo(response.getOutputStream());
    if (tail != null && file != null) {
      tail.close();
      Files.copy(file, response.getOutputStream());
    }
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
      FilterReporter.LOG.log(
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
