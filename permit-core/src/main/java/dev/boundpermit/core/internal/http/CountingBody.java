package dev.boundpermit.core.internal.http;

import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts how often the JDK's client sends a request. The client resends a GET whose connection
 * closes, and does not say so. But it asks for the body's length each time that it writes the
 * request's head, which it does only once it has a connection.
 */
public final class CountingBody implements HttpRequest.BodyPublisher {
  private final HttpRequest.BodyPublisher body;
  private final int mostSends;
  private final AtomicInteger sends = new AtomicInteger();

  public CountingBody(HttpRequest.BodyPublisher body, int mostSends) {
    this.body = body;
    this.mostSends = mostSends;
  }

  /** Returns the count. A connection that is made after this can no longer send the request. */
  public int close() {
    return sends.getAndSet(Integer.MIN_VALUE);
  }

  @Override
  public long contentLength() {
    int earlier = sends.getAndIncrement();
    if (earlier < 0 || earlier >= mostSends) {
      throw new IllegalStateException("the connection ended, and the request is not sent again");
    }
    return body.contentLength();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
    body.subscribe(subscriber);
  }
}
