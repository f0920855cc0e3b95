package dev.boundpermit.servlet;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The bytes that were read, and then any that the container still has. */
final class ReplayedStream extends ServletInputStream {
  private final InputStream start;
  private final @Nullable ServletInputStream rest;
  private final ServletRequest request;

  ReplayedStream(InputStream start, @Nullable ServletInputStream rest, ServletRequest request) {
    this.start = start;
    this.rest = rest;
    this.request = request;
  }

  @Override
  public int read() throws IOException {
    return source().read();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    return source().read(buffer, offset, length);
  }

  @Override
  public boolean isFinished() {
    return isStartRead() && (rest == null || rest.isFinished());
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setReadListener(ReadListener listener) {
    request
        .getAsyncContext()
        .start(
            () -> {
              try {
                if (!isFinished()) {
                  listener.onDataAvailable();
                }
                if (isFinished()) {
                  listener.onAllDataRead();
                }
              } catch (IOException | RuntimeException e) {
                listener.onError(e);
              }
            });
  }

  /** The start is in memory, so all that is left of it is available. */
  private boolean isStartRead() {
    try {
      return start.available() == 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private InputStream source() {
    return rest == null || !isStartRead() ? start : rest;
  }
}
