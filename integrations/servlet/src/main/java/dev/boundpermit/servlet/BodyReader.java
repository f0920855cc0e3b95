package dev.boundpermit.servlet;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.servlet.internal.UnreadableRequest;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads bodies within limits of size, time and, over all requests at once, memory. */
final class BodyReader {
  private static final int CHUNK = 4096;

  /**
   * This much of each body is not counted against the shared budget, so that large bodies cannot
   * crowd out ordinary ones.
   */
  private static final int UNCHARGED = 16 * 1024;

  /** A body is copied a few times before it is verified. */
  private static final int SHARE_OF_HEAP = 16;

  private final int maxBytes;
  private final Duration timeout;
  private final Semaphore memory;

  BodyReader(int maxBytes, Duration timeout) {
    this.maxBytes = maxBytes;
    this.timeout = timeout;
    long share = Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP);
    memory = new Semaphore(Math.max(maxBytes + CHUNK, (int) share));
  }

  RequestBody read(HttpServletRequest request) {
    long declared = request.getContentLengthLong();
    if (declared > maxBytes) {
      return RequestBody.unread(UnreadableRequest.TOO_LARGE);
    }
    Reading reading = new Reading();
    UnreadableRequest fault;
    try {
      ServletInputStream in = request.getInputStream();
      boolean drained =
          request.getHeader("Transfer-Encoding") != null
              && in.isFinished()
              && !claimsEmpty(request);
      fault = drained ? UnreadableRequest.DRAINED : reading.from(in);
      if (fault == null && reading.bytes.size() < declared) {
        fault = UnreadableRequest.DRAINED;
      }
    } catch (IllegalStateException readerWasTaken) {
      fault = UnreadableRequest.DRAINED;
    } catch (IOException e) {
      fault = isTimeout(e) ? UnreadableRequest.TOO_SLOW : UnreadableRequest.BROKEN;
    }
    return new RequestBody(
        reading.bytes.toByteArray(),
        fault,
        fault != UnreadableRequest.DRAINED,
        () -> memory.release(reading.charged));
  }

  private static boolean claimsEmpty(HttpServletRequest request) {
    return Objects.toString(request.getHeader(Binding.CONTENT_DIGEST)).contains(Digests.of());
  }

  private static boolean isTimeout(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof SocketTimeoutException
            || failure instanceof TimeoutException
            || isTimeout(failure.getCause()));
  }

  private final class Reading {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int charged;

    @Nullable UnreadableRequest from(InputStream in) throws IOException {
      long start = System.nanoTime();
      byte[] chunk = new byte[CHUNK];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        bytes.write(chunk, 0, count);
        if (bytes.size() > maxBytes) {
          return UnreadableRequest.TOO_LARGE;
        } else if (System.nanoTime() - start > timeout.toNanos()) {
          return UnreadableRequest.TOO_SLOW;
        } else if (bytes.size() > UNCHARGED) {
          if (!memory.tryAcquire(count)) {
            return UnreadableRequest.BUSY;
          }
          charged += count;
        }
      }
      return null;
    }
  }
}
