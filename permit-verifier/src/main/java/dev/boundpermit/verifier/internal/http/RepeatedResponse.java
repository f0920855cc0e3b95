package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** Turns a stored response into the one that a repeat gets. */
public final class RepeatedResponse {

  private static final String BODY_OMITTED = "AADP-Body-Omitted";
  private static final String ENCODING = "Content-Encoding";
  private static final int MAX_INFLATED_BYTES = 4 << 20;

  private RepeatedResponse() {}

  /**
   * Returns the response, in an encoding that its caller takes.
   *
   * @param bodyOmitted whether the body was too large to be stored
   * @param acceptEncoding the lines of that field in the repeat, which may differ from the first
   *     request's
   */
  public static Response of(Response stored, boolean bodyOmitted, List<String> acceptEncoding) {

    if (bodyOmitted) {
      return withoutBody(stored);
    }
    String encoding = String.join(",", stored.headers().getOrDefault(ENCODING, List.of()));
    if (!encoding.equalsIgnoreCase("gzip")
        || stored.bodyLength() == 0
        || AcceptEncoding.takesGzip(acceptEncoding)) {
      return stored;
    }
    return inflate(stored.body())
        .map(body -> stored.withoutHeader(ENCODING).withBody(body))
        .orElseGet(() -> withoutBody(stored));
  }

  /** Returns the response with no body, and with the field that says so. */
  public static Response withoutBody(Response response) {
    return response.withoutHeader(ENCODING).withBody(new byte[0]).withHeader(BODY_OMITTED, "?1");
  }

  private static Optional<byte[]> inflate(byte[] gzip) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(gzip))) {
      byte[] body = in.readNBytes(MAX_INFLATED_BYTES);
      return in.read() < 0 ? Optional.of(body) : Optional.empty();
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }
}
