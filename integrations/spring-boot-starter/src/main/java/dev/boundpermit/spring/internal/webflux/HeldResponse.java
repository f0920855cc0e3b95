package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Keeps the application's response from being sent until its outcome is stored and confirmed. */
final class HeldResponse extends AbstractServerHttpResponse {
  private final VerifiedCall call;
  private final BlockingWork blocking;
  private volatile @Nullable Throwable brokenBy;

  /** It starts with the fields that earlier filters have set. */
  HeldResponse(ServerHttpResponse real, VerifiedCall call, BlockingWork blocking) {
    super(DefaultDataBufferFactory.sharedInstance);
    this.call = call;
    this.blocking = blocking;
    Fields.set(Fields.of(real.getHeaders()), getHeaders());
  }

  int status() {
    HttpStatusCode status = getStatusCode();
    return status == null ? 200 : status.value();
  }

  /** It blocks. An exception handler may have swallowed the failure of a body that had begun. */
  GateResponse conclude() {
    Throwable failure = brokenBy;
    return failure == null ? call.conclude(status(), Fields.of(getHeaders())) : call.fail(failure);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Spring's.
  public <T> T getNativeResponse() {
    throw new IllegalStateException(
        "the response to a verified request is held back, so it cannot be upgraded or written directly");
  }

  @Override
  protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
    return blocking
        .bytesOf(Flux.from(body))
        .doOnNext(this::append)
        .doOnError(failure -> brokenBy = failure)
        .then()
        .publishOn(Schedulers.parallel());
  }

  @Override
  protected Mono<Void> writeAndFlushWithInternal(
      Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return writeWithInternal(Flux.<DataBuffer>concat(body));
  }

  @Override
  protected void applyStatusCode() {}

  @Override
  protected void applyHeaders() {}

  @Override
  protected void applyCookies() {}

  private void append(byte[] bytes) {
    try {
      call.responseBody().write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
