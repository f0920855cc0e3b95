package dev.boundpermit.verifier.internal.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.boundpermit.verifier.testing.StubServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that are compressed. */
class HttpFetchTest {
  private static final int LIMIT = 100_000;
  private static final byte[] KEYS = "{\"keys\":[]}".getBytes(UTF_8);

  @AutoClose private final StubServer server = new StubServer();
  private final List<String> accepted = new CopyOnWriteArrayList<>();

  HttpFetchTest() throws IOException {}

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "GZIP", "x-gzip"})
  void gzipIsAskedForAndInflated(String coding) throws Exception {
    assertThat(fetch(coding, gzip(KEYS))).isEqualTo(KEYS);
    assertThat(accepted).containsExactly("gzip");
  }

  @Test
  void theLimitHoldsAfterInflating() throws Exception {
    assertThat(fetch("gzip", gzip(new byte[LIMIT]))).hasSize(LIMIT);
    assertThatIOException()
        .isThrownBy(() -> fetch("gzip", gzip(new byte[LIMIT + 1])))
        .withMessage("the body inflates to more than 100000 bytes");
  }

  @Test
  void anAnswerThatCannotBeInflatedNamesTheCause() throws Exception {
    assertThat(fetch("identity", KEYS)).isEqualTo(KEYS);
    assertThatIOException().isThrownBy(() -> fetch("gzip", KEYS)).withMessageContaining("not gzip");
    assertThatIOException().isThrownBy(() -> fetch("br", KEYS)).withMessageContaining("br");
    assertThatIOException()
        .isThrownBy(() -> fetch("gzip", Arrays.copyOf(gzip(KEYS), 15)))
        .withMessageContaining("cut short");
  }

  private byte[] fetch(String coding, byte[] body) throws IOException, InterruptedException {
    server.handler =
        exchange -> {
          accepted.add(exchange.getRequestHeaders().getFirst("Accept-Encoding"));
          exchange.getResponseHeaders().set("Content-Encoding", coding);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
        };
    return HttpFetch.get(URI.create(server.url("/jwks.json")), LIMIT);
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
