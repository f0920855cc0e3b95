package dev.boundpermit.core.internal.http;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;

/** Gathers what a request's body publisher emits. */
public final class BodyCollector implements Flow.Subscriber<ByteBuffer> {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final CompletableFuture<byte[]> whole = new CompletableFuture<>();

  private BodyCollector() {}

  public static byte[] bodyOf(HttpRequest request) throws IOException, InterruptedException {
    BodyCollector collector = new BodyCollector();
    request.bodyPublisher().orElseGet(HttpRequest.BodyPublishers::noBody).subscribe(collector);
    try {
      return collector.whole.get();
    } catch (ExecutionException e) {
      throw new IOException("the request's body could not be read", e.getCause());
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(ByteBuffer buffer) {
    byte[] chunk = new byte[buffer.remaining()];
    buffer.get(chunk);
    bytes.writeBytes(chunk);
  }

  @Override
  public void onError(Throwable failure) {
    whole.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    whole.complete(bytes.toByteArray());
  }
}
