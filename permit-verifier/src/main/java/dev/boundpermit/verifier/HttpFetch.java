package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;

/** One GET. */
final class HttpFetch {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Made on first use: it has a thread, and most verifiers fetch nothing. */
  private static final class Shared {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
  }

  private HttpFetch() {}

  static byte[] get(Fetch fetch) throws IOException, InterruptedException {
    return get(Shared.CLIENT, fetch);
  }

  static byte[] get(HttpClient client, Fetch fetch) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(fetch.url())
            .header(
                "Accept",
                "application/statuslist+jwt, application/jwk-set+json, application/json, */*;q=0.1")
            .header("Cache-Control", "no-cache")
            .build();
    Response response = BoundedExchange.send(client, request, TIMEOUT, fetch.maxBytes());
    if (response.status() != 200) {
      throw new IOException(
          "the server answered "
              + response.status()
              + (response.status() / 100 == 3 ? ", and redirects are not followed" : ""));
    }
    return response.body();
  }
}
