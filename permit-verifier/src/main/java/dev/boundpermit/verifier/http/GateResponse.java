package dev.boundpermit.verifier.http;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A response for an adapter to send. Its body can be read until its {@link Admission} is closed.
 */
public final class GateResponse {
  private final int status;
  private final Map<String, List<String>> headers;
  private final byte[] start;
  private final @Nullable ResponseBuffer held;

  GateResponse(
      int status, Map<String, List<String>> headers, byte[] start, @Nullable ResponseBuffer held) {
    this.status = status;
    this.headers = headers;
    this.start = start;
    this.held = held;
  }

  /** Returns a response that is whole in memory. */
  public static GateResponse of(Response response) {
    return new GateResponse(response.status(), response.headers(), response.body(), null);
  }

  /** Returns the plain problem in JSON that stands in for a server's own error page. */
  public static Response errorPage(int status) {
    return ProblemJson.of(
        status >= 200 && status <= 599 ? status : 500,
        "The application did not complete the request",
        Map.of());
  }

  /** Returns the status. */
  public int status() {
    return status;
  }

  /** Returns each field's lines. The adapter adds {@code Content-Length}. */
  public Map<String, List<String>> headers() {
    return headers;
  }

  /** Returns the body's length in bytes. */
  public long bodyLength() {
    return held == null ? start.length : held.size();
  }

  /** Opens the body. A large one is in a file, so reading it may block. */
  public InputStream openBody() throws IOException {
    InputStream first = new ByteArrayInputStream(start);
    return held == null || held.size() == start.length
        ? first
        : new SequenceInputStream(first, held.openTail());
  }

  /** Writes the body, and leaves the stream open. */
  public void writeBodyTo(OutputStream out) throws IOException {
    out.write(start);
    if (held != null && held.size() > start.length) {
      try (InputStream tail = held.openTail()) {
        tail.transferTo(out);
      }
    }
  }

  /**
   * Tells whether this is the response that the application wrote. If it is not, drop whatever
   * fields the application has set.
   */
  public boolean isFromApplication() {
    return held != null;
  }
}
