package dev.boundpermit.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes lines on a thread of its own, so that a pipe that nobody reads holds up no request. Lines
 * that do not fit into its buffer, or that cannot be written, are lost. They are counted, and once
 * the output works again a line says how many are missing. Thread-safe.
 */
public final class LogWriter implements AutoCloseable {
  /** About 10,000 lines of the request log. */
  static final int BUFFER_BYTES = 4 * 1024 * 1024;

  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);

  /** A busy log gathers lines for this long, since waking its thread costs more than a write. */
  private static final long PAUSE_MILLIS = 10;

  private final OutputStream out;
  private final LongFunction<String> gapLine;
  private final Consumer<String> failures;

  /** A line stays here while it is being written. */
  private final Deque<byte[]> waiting = new ArrayDeque<>();

  private long waitingBytes;
  private long lost;
  private long lostUnreported;
  private @Nullable String failure;
  private boolean closed;

  /** Whether the writing thread has found no line after its pause, and so must be woken. */
  private boolean isIdle;

  /** Only the writing thread uses this. A write that failed may have left a part of a line. */
  private boolean mayBeInLine;

  private LogWriter(OutputStream out, LongFunction<String> gapLine, Consumer<String> failures) {
    this.out = out;
    this.gapLine = gapLine;
    this.failures = failures;
  }

  /**
   * Starts a writer on this output.
   *
   * @param gapLine spells the line that says how many lines are missing
   * @param failures is told why, each time that lines begin to be lost, and must not block
   */
  public static LogWriter to(
      OutputStream out, LongFunction<String> gapLine, Consumer<String> failures) {
    LogWriter writer = new LogWriter(out, gapLine, failures);
    DaemonThreads.start("log", writer::run);
    return writer;
  }

  /** Adds a line, which has no line end. It never waits for the output. */
  public void line(String text) {
    byte[] line = (text + '\n').getBytes(UTF_8);
    synchronized (this) {
      if (waitingBytes + line.length <= BUFFER_BYTES) {
        waiting.add(line);
        waitingBytes += line.length;
        if (isIdle || waitingBytes > BUFFER_BYTES / 8) {
          notifyAll();
        }
        return;
      }
    }
    lose("its reader does not keep up");
  }

  /** Returns how many lines were lost so far. */
  public synchronized long lostLines() {
    return lost;
  }

  /** Returns why lines are being lost, until the output has caught up. */
  public synchronized Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Waits a short time for the lines that were added so far to be written. */
  public synchronized void flush() {
    long end = System.nanoTime() + FLUSH_TIMEOUT.toNanos();
    notifyAll();
    try {
      while (!waiting.isEmpty() && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Flushes, and ends the writing thread. The output stays open. */
  @Override
  public synchronized void close() {
    flush();
    closed = true;
    notifyAll();
  }

  private void run() {
    try {
      for (byte[] line = next(); line != null; line = next()) {
        if (write(line)) {
          reportGap();
        }
        synchronized (this) {
          waitingBytes -= waiting.remove().length;
          notifyAll();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized byte @Nullable [] next() throws InterruptedException {
    for (isIdle = false; waiting.isEmpty() && !closed; isIdle = waiting.isEmpty()) {
      wait(isIdle ? 0 : PAUSE_MILLIS);
    }
    return waiting.peek();
  }

  private boolean write(byte[] line) {
    try {
      if (mayBeInLine) {
        out.write('\n');
      }
      out.write(line);
      mayBeInLine = false;
      return true;
    } catch (IOException e) {
      mayBeInLine = true;
      lose(String.valueOf(e.getMessage()));
      return false;
    }
  }

  /**
   * A reader that is slow for good never catches up, so the gap is reported without waiting for
   * that. The failure ends only when it has.
   */
  private void reportGap() {
    long missing;
    synchronized (this) {
      missing = lostUnreported;
    }
    try {
      if (missing > 0) {
        out.write((gapLine.apply(missing) + '\n').getBytes(UTF_8));
      }
    } catch (IOException e) {
      mayBeInLine = true;
      return;
    }
    synchronized (this) {
      lostUnreported -= missing;
      if (lostUnreported == 0 && waiting.size() == 1) {
        failure = null;
      }
    }
  }

  private void lose(String cause) {
    boolean begins;
    synchronized (this) {
      lost++;
      lostUnreported++;
      begins = failure == null;
      failure = cause;
    }
    if (begins) {
      failures.accept(cause);
    }
  }
}
