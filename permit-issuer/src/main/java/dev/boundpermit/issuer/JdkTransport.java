package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Map;

/** Sends through the JDK's client, with a limit on the whole response's time and size. */
record JdkTransport(HttpClient client, HttpRequest request) implements Transport {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 64 * 1024 * 1024;

  @Override
  public Response send(Map<String, String> fields) throws IOException, InterruptedException {
    HttpRequest.Builder signed = HttpRequest.newBuilder(request, (name, value) -> true);
    fields.forEach(signed::setHeader);
    return BoundedExchange.send(
        client, signed.build(), request.timeout().orElse(DEFAULT_TIMEOUT), MAX_BYTES);
  }
}
