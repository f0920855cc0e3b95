package dev.boundpermit.spring.internal.webflux;

import java.io.InputStream;
import java.util.concurrent.Callable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.Flux;

/** A request whose body we have read, and which anyone after us can read again. */
class ReplayedRequest extends ServerHttpRequestDecorator {
  private final Flux<DataBuffer> body;

  ReplayedRequest(ServerHttpRequest request, Flux<DataBuffer> body) {
    super(request);
    this.body = body;
  }

  /** The stream is in memory, so reading it never blocks. */
  static Flux<DataBuffer> buffersOf(Callable<InputStream> bytes, int length) {
    return length == 0
        ? Flux.empty()
        : DataBufferUtils.readInputStream(
            bytes, DefaultDataBufferFactory.sharedInstance, Math.min(length, 16 * 1024));
  }

  @Override
  public final Flux<DataBuffer> getBody() {
    return body;
  }
}
