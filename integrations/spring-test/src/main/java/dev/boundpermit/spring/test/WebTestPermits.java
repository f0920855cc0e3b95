package dev.boundpermit.spring.test;

import dev.boundpermit.core.Action;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Signs the requests of a {@code WebTestClient}. Add a filter with {@code
 * client.mutate().filter(...)}. Each filter has one permit, so to test a retry, send twice.
 */
public final class WebTestPermits {
  private WebTestPermits() {}

  /** Returns a filter that does what {@link TestPermits#permit()} does. */
  public static ExchangeFilterFunction permit(TestPermits permits) {
    return filter(permits.signingDerived());
  }

  /** Returns a filter that does what {@link TestPermits#permit(String, Action)} does. */
  public static ExchangeFilterFunction permit(TestPermits permits, String type, Action action) {
    return filter(permits.signing(type, action, grant -> {}));
  }

  private static ExchangeFilterFunction filter(TestSigning signing) {
    return (request, next) ->
        next.exchange(
            ClientRequest.from(request)
                .body(
                    (out, context) ->
                        request.body().insert(new SignedRequest(out, signing), context))
                .build());
  }

  /** Holds the body back until it is signed. */
  private static final class SignedRequest extends ClientHttpRequestDecorator {
    private final TestSigning signing;

    SignedRequest(ClientHttpRequest request, TestSigning signing) {
      super(request);
      this.signing = signing;
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
      return DataBufferUtils.join(body)
          .map(
              whole -> {
                byte[] bytes = new byte[whole.readableByteCount()];
                DataBufferUtils.release(whole.read(bytes));
                return bytes;
              })
          .defaultIfEmpty(new byte[0])
          .doOnNext(this::sign)
          .flatMap(bytes -> getDelegate().writeWith(Mono.just(bufferFactory().wrap(bytes))));
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
      return writeWith(Flux.<DataBuffer>concat(body));
    }

    @Override
    public Mono<Void> setComplete() {
      sign(new byte[0]);
      return super.setComplete();
    }

    /** With no server, the URL is only a path. */
    private void sign(byte[] body) {
      URI url = getURI();
      Map<String, List<String>> headers = new LinkedHashMap<>();
      getHeaders().forEach(headers::put);
      String host =
          Objects.toString(
              getHeaders().getFirst("Host"), Objects.toString(url.getRawAuthority(), "localhost"));
      String query = url.getRawQuery() == null ? "" : '?' + url.getRawQuery();
      signing
          .fields(
              getMethod().name(),
              Objects.toString(url.getScheme(), "http") + "://" + host,
              url.getRawPath() + query,
              headers,
              body)
          .forEach(getHeaders()::set);
    }
  }
}
