package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.Gzip;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.fetch.ProxySettings.HttpProxy;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Sends one GET, with a timeout and a size limit, and follows no redirect. The limit holds both
 * before and after a gzip answer is inflated.
 */
public final class HttpFetch {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** Made on first use: it has a thread, and most verifiers fetch nothing. */
  private static final class SharedClient {
    static final ProxySettings PROXIES =
        new ProxySettings(System.getenv(), System.getProperties(), ProxySelector.getDefault());

    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .proxy(PROXIES)
            .build();
  }

  private HttpFetch() {}

  /** Fetches with the JDK's certificates, through the proxy that {@link ProxySettings} chooses. */
  public static byte[] get(URI url, int maxBytes) throws IOException, InterruptedException {
    Optional<HttpProxy> proxy = SharedClient.PROXIES.of(url);
    if (proxy.isEmpty()) {
      return get(SharedClient.CLIENT, url, maxBytes);
    }
    HttpRequest.Builder request = requestFor(url);
    // The client sends this field with its CONNECT, and not through the tunnel.
    proxy
        .map(HttpProxy::authorization)
        .ifPresent(value -> request.header("Proxy-Authorization", value));
    try {
      return send(SharedClient.CLIENT, request, maxBytes);
    } catch (IOException e) {
      throw new IOException(
          "through the proxy " + proxy.get() + ": " + RefreshingCache.causeOf(e), e);
    }
  }

  public static byte[] get(HttpClient client, URI url, int maxBytes)
      throws IOException, InterruptedException {
    return send(client, requestFor(url), maxBytes);
  }

  private static HttpRequest.Builder requestFor(URI url) {
    return HttpRequest.newBuilder(url)
        .header(
            "Accept",
            "application/statuslist+jwt, application/jwk-set+json, application/json, */*;q=0.1")
        .header("Accept-Encoding", "gzip")
        .header("Cache-Control", "no-cache");
  }

  private static byte[] send(HttpClient client, HttpRequest.Builder request, int maxBytes)
      throws IOException, InterruptedException {
    Response response = BoundedExchange.send(client, request.build(), TIMEOUT, maxBytes);
    if (response.status() == 407) {
      throw new IOException(
          "the proxy got no password that it accepts; Java sends the one in HTTPS_PROXY only with"
              + " -Djdk.http.auth.tunneling.disabledSchemes=");
    } else if (response.status() != 200) {
      throw new IOException(
          "the server answered "
              + response.status()
              + (response.status() / 100 == 3 ? ", and redirects are not followed" : ""));
    }
    String coding =
        String.join(", ", response.headers().getOrDefault("Content-Encoding", List.of()));
    try {
      return switch (coding.toLowerCase(Locale.ROOT)) {
        case "", "identity" -> response.body();
        case "gzip", "x-gzip" -> Gzip.inflate(response.body(), maxBytes);
        default ->
            throw new IOException("the answer's encoding is " + quote(coding) + ", not gzip");
      };
    } catch (FormatException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
