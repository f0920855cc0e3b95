package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Sends through the JDK's client, with a limit on the whole response's time and size. */
record JdkTransport(HttpClient client, HttpRequest request) implements Transport {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 64 * 1024 * 1024;

  @Override
  public Response send(Map<String, String> fields) throws IOException, InterruptedException {
    HttpRequest.Builder signed = HttpRequest.newBuilder(request, (name, value) -> true);
    fields.forEach(signed::setHeader);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> exchange =
        client.sendAsync(
            signed.build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                chunk -> chunk.ifPresent(bytes -> append(body, bytes))));
    try {
      HttpResponse<Void> received =
          exchange.get(request.timeout().orElse(DEFAULT_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
      return Response.of(received.statusCode(), body.toByteArray())
          .withHeaders(received.headers().map());
    } catch (ExecutionException | TimeoutException | IllegalArgumentException e) {
      throw new IOException(e instanceof ExecutionException ? e.getCause() : e);
    } finally {
      exchange.cancel(true);
    }
  }

  private static void append(ByteArrayOutputStream body, byte[] bytes) {
    if (body.size() + bytes.length > MAX_BYTES) {
      throw new FormatException("the response has more than " + MAX_BYTES + " bytes");
    }
    body.writeBytes(bytes);
  }
}
