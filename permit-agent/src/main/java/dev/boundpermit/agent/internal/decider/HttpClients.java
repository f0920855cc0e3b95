package dev.boundpermit.agent.internal.decider;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;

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

  /** Returns the innermost message, since the JDK's client often has none of its own. */
  public static String describe(Throwable failure) {
    String text = failure.getClass().getSimpleName();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnresolvedAddressException) {
        return "its host name is unknown";
      } else if (cause instanceof ConnectException && cause.getMessage() == null) {
        return "the connection was refused";
      }
      text = Objects.requireNonNullElse(cause.getMessage(), text);
    }
    return Text.shorten(text);
  }
}
