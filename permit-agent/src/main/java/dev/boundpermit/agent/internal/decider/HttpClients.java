package dev.boundpermit.agent.internal.decider;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.http.HttpClient;
import java.time.Duration;

/** The HTTP clients through which an agent may call a decider or an API. */
public final class HttpClients {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

  private HttpClients() {}

  public static HttpClient direct() {
    return builder().build();
  }

  /** Uses HTTP/1.1, since some servers drop the body of a request that asks to upgrade. */
  public static HttpClient.Builder builder() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .connectTimeout(CONNECT_TIMEOUT);
  }

  public static HttpClient checked(HttpClient client) {
    if (client.followRedirects() != HttpClient.Redirect.NEVER) {
      throw new FormatException("the HTTP client must not follow redirects");
    }
    return client;
  }
}
