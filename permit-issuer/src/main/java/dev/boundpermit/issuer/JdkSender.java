package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.BoundedExchange;
import dev.boundpermit.core.internal.http.CountingBody;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Sends through the JDK's client, with a limit on the whole response's time and size. */
final class JdkSender implements Sender {
  static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 64 * 1024 * 1024;

  private final HttpClient client;
  private final HttpRequest request;
  private final byte[] body;

  JdkSender(HttpClient client, HttpRequest request, byte[] body) {
    this.client = client;
    this.request = request;
    this.body = body;
  }

  @Override
  public Result send(Map<String, String> fields, Duration left) throws InterruptedException {
    CountingBody counted =
        new CountingBody(HttpRequest.BodyPublishers.ofByteArray(body), Integer.MAX_VALUE);
    HttpRequest.Builder signed =
        RequestSigner.withBody(request, body).method(request.method(), counted);
    fields.forEach(signed::setHeader);
    Duration timeout = Collections.min(List.of(request.timeout().orElse(DEFAULT_TIMEOUT), left));
    try {
      Response response = BoundedExchange.send(client, signed.build(), timeout, MAX_BYTES);
      return new Answered(response, counted.close() != 1);
    } catch (IOException e) {
      return new Failed(BoundedExchange.describe(request, e), counted.close() != 0);
    }
  }
}
