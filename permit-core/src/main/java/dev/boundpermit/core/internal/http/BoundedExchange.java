package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One exchange of the JDK's client, whose own timeout ends with the response's head. */
public final class BoundedExchange {
  private BoundedExchange() {}

  /** Sends a request, with limits on the whole response's time and size. */
  public static Response send(
      HttpClient client, HttpRequest request, Duration timeout, int maxBytes)
      throws IOException, InterruptedException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> exchange =
        client.sendAsync(
            request,
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                chunk -> chunk.ifPresent(bytes -> append(body, bytes, maxBytes))));
    try {
      HttpResponse<Void> received = exchange.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      return Response.of(received.statusCode(), body.toByteArray())
          .withHeaders(received.headers().map());
    } catch (TimeoutException e) {
      throw new HttpTimeoutException(
          "there was no whole answer within " + timeout.toMillis() + " ms");
    } catch (ExecutionException | IllegalArgumentException e) {
      throw new IOException(e instanceof ExecutionException ? e.getCause() : e);
    } finally {
      exchange.cancel(true);
    }
  }

  /** Names the server that gave no answer, and the cause. */
  public static String describe(HttpRequest request, IOException failure) {
    return request.uri().getScheme()
        + "://"
        + request.uri().getRawAuthority().replaceFirst(".*@", "")
        + ": "
        + describe(failure);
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

  private static void append(ByteArrayOutputStream body, byte[] bytes, int maxBytes) {
    if (body.size() + bytes.length > maxBytes) {
      throw new FormatException("the response has more than " + maxBytes + " bytes");
    }
    body.writeBytes(bytes);
  }
}
