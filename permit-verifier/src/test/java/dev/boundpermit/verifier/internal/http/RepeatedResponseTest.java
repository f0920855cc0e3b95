package dev.boundpermit.verifier.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatedResponseTest {
  private static final byte[] PAID = "paid".getBytes(UTF_8);

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "br, GZIP;q=0.5", "*", "gzip; q=0.001, *;q=0"})
  void aCallerThatTakesGzipGetsTheStoredBytes(String accepted) throws IOException {
    Response stored = gzipped(PAID);
    assertThat(RepeatedResponse.of(stored, false, List.of(accepted))).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "identity", "br", "gzip;q=0", "*, gzip ; q=0.00", "*;q=0"})
  void anyOtherGetsThemInflated(String accepted) throws IOException {
    assertThat(RepeatedResponse.of(gzipped(PAID), false, List.of(accepted)))
        .isEqualTo(Response.of(201, PAID));
  }

  @Test
  void aBodyThatIsDamagedOrInflatesPastFourMebibytesIsOmitted() throws IOException {
    Response omitted = Response.of(201, new byte[0]).withHeader("AADP-Body-Omitted", "?1");
    assertThat(RepeatedResponse.of(gzipped(new byte[4 << 20]), false, List.of()).bodyLength())
        .isEqualTo(4 << 20);
    assertThat(RepeatedResponse.of(gzipped(new byte[(4 << 20) + 1]), false, List.of()))
        .isEqualTo(omitted);
    assertThat(RepeatedResponse.of(gzipped(PAID).withBody(PAID), false, List.of()))
        .isEqualTo(omitted);
  }

  private static Response gzipped(byte[] body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(body);
    }
    return Response.of(201, bytes.toByteArray()).withHeader("Content-Encoding", "gzip");
  }
}
