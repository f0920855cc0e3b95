package dev.boundpermit.decider.internal.webhook;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;

/** Signs a request to one endpoint, and sends it. It follows no redirect, and reads no body. */
final class EndpointClient {
  private static final Pattern SECONDS = Pattern.compile("[0-9]{1,18}");

  /**
   * Why an attempt failed.
   *
   * @param cause our own words, since an exception's or the endpoint's could show the URL
   * @param retryAfter how long the endpoint asked to be left alone, or zero
   */
  record Failure(String cause, Duration retryAfter) {
    Failure(String cause) {
      this(cause, Duration.ZERO);
    }
  }

  private final EndpointSettings endpoint;
  private final HttpClient client;

  EndpointClient(EndpointSettings endpoint) {
    this.endpoint = endpoint;
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(endpoint.timeout())
            .build();
  }

  /** Returns nothing if the endpoint accepted the event. */
  Optional<Failure> post(String id, Instant now, byte[] body) throws InterruptedException {
    CompletableFuture<HttpResponse<InputStream>> exchange =
        client.sendAsync(request(id, now, body), HttpResponse.BodyHandlers.ofInputStream());
    try {
      HttpResponse<InputStream> response =
          exchange.get(endpoint.timeout().toMillis(), TimeUnit.MILLISECONDS);
      response.body().close();
      return response.statusCode() / 100 == 2 ? Optional.empty() : Optional.of(refusal(response));
    } catch (TimeoutException e) {
      return Optional.of(timeout());
    } catch (ExecutionException | IOException e) {
      return Optional.of(failure(e));
    } finally {
      if (!exchange.isDone()) {
        exchange.cancel(true);
      }
    }
  }

  private HttpRequest request(String id, Instant now, byte[] body) {
    long timestamp = now.getEpochSecond();
    return HttpRequest.newBuilder(endpoint.url())
        .header("Content-Type", "application/json")
        .header("User-Agent", "boundpermit")
        .header("webhook-id", id)
        .header("webhook-timestamp", Long.toString(timestamp))
        .header(
            "webhook-signature",
            endpoint.secrets().stream()
                .map(secret -> secret.sign(id, timestamp, body))
                .collect(Collectors.joining(" ")))
        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
        .build();
  }

  private static Failure refusal(HttpResponse<?> response) {
    return new Failure(
        "it answered "
            + response.statusCode()
            + (response.statusCode() / 100 == 3 ? ", and no redirect is followed" : ""),
        response
            .headers()
            .firstValue("Retry-After")
            .filter(SECONDS.asMatchPredicate())
            .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
            .orElse(Duration.ZERO));
  }

  private Failure failure(Exception thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof HttpTimeoutException) {
        return timeout();
      } else if (cause instanceof SSLException) {
        return new Failure(
            "TLS failed; check that its certificate is valid for its host, and that Java trusts it");
      } else if (cause instanceof ConnectException) {
        return new Failure("no connection could be made; check its host and port");
      }
    }
    return new Failure("the connection ended without a valid answer");
  }

  private Failure timeout() {
    return new Failure("it did not answer within " + endpoint.timeout().toSeconds() + " s");
  }
}
