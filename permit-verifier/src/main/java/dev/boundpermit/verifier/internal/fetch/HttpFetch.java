package dev.boundpermit.verifier.internal.fetch;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;

/** Sends one GET, with a timeout and a size limit, and follows no redirect. */
public final class HttpFetch {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Made on first use: it has a thread, and most verifiers fetch nothing. */
  private static final class SharedClient {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
  }

  private HttpFetch() {}

  public static byte[] get(URI url, int maxBytes) throws IOException, InterruptedException {
    return get(SharedClient.CLIENT, url, maxBytes);
  }

  public static byte[] get(HttpClient client, URI url, int maxBytes)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .header(
                "Accept",
                "application/statuslist+jwt, application/jwk-set+json, application/json, */*;q=0.1")
            .header("Cache-Control", "no-cache")
            .build();
    Response response = BoundedExchange.send(client, request, TIMEOUT, maxBytes);
    if (response.status() != 200) {
      throw new IOException(
          "the server answered "
              + response.status()
              + (response.status() / 100 == 3 ? ", and redirects are not followed" : ""));
    }
    return response.body();
  }
}
