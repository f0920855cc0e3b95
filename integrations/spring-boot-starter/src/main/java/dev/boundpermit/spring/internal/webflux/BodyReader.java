package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.IncomingBody;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Gives the gate a body as it arrives. No thread waits for it. */
record BodyReader(PermitGate gate, BlockingWork blocking, ServerCodecConfigurer codecs) {
  /** Reads the body, and then goes on with an exchange from which it can be read again. */
  Mono<Void> read(
      IncomingRequest request,
      ServerWebExchange exchange,
      BiFunction<IncomingBody, ServerWebExchange, Mono<Void>> next) {
    return Mono.using(
        () -> gate.bodyOf(request),
        body -> {
          Function<Flux<DataBuffer>, Mono<Void>> replay =
              buffers ->
                  new ReplayedExchange(
                          exchange,
                          new ReplayedRequest(exchange.getRequest(), buffers),
                          exchange.getResponse(),
                          codecs)
                      .use(replayed -> next.apply(body, replayed));
          return blocking
              .call(body::start)
              .flatMap(
                  isWanted -> {
                    if (!isWanted) {
                      return body.isTaken()
                          ? replay.apply(Flux.empty())
                          : next.apply(body, exchange);
                    }
                    Flux<DataBuffer> buffers = exchange.getRequest().getBody();
                    return gate.isReportOnly()
                        ? readForReport(body, buffers, replay)
                        : readWhole(body, buffers, replay);
                  });
        },
        IncomingBody::close);
  }

  private Mono<Void> readWhole(
      IncomingBody body, Flux<DataBuffer> buffers, Function<Flux<DataBuffer>, Mono<Void>> replay) {
    Mono<Void> overdue = Mono.delay(gate.bodyTimeout()).then(Mono.error(TimeoutException::new));
    return blocking
        .bytesOf(buffers.takeUntilOther(overdue))
        .takeWhile(bytes -> body.add(ByteBuffer.wrap(bytes)))
        .then(blocking.run(body::end))
        .onErrorResume(failure -> blocking.run(() -> body.fail(failure)))
        .then(Mono.defer(() -> replay.apply(buffersOf(body))));
  }

  /**
   * A report turns nobody away, so the application gets the rest of a body that the gate gave up
   * on. The server's body can be subscribed to only once, so it stays subscribed for that.
   */
  private Mono<Void> readForReport(
      IncomingBody body, Flux<DataBuffer> buffers, Function<Flux<DataBuffer>, Mono<Void>> replay) {
    return blocking
        .bytesOf(buffers)
        .skipWhile(bytes -> body.add(ByteBuffer.wrap(bytes)))
        .switchOnFirst(
            (first, rest) -> {
              Throwable failure = first.getThrowable();
              // The gate has kept the piece at which it gave up.
              Flux<DataBuffer> after =
                  first.isOnComplete()
                      ? Flux.empty()
                      : rest.skip(1).map(DefaultDataBufferFactory.sharedInstance::wrap);
              return blocking
                  .run(failure == null ? body::end : () -> body.fail(failure))
                  .then(Mono.defer(() -> replay.apply(buffersOf(body).concatWith(after))));
            },
            true)
        .then();
  }

  private static Flux<DataBuffer> buffersOf(IncomingBody body) {
    return ReplayedRequest.buffersOf(body::stream, body.length());
  }
}
