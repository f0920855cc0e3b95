package dev.boundpermit.spring.test;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.spring.ReactivePermits;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.validation.Valid;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseCookie;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenIntrospector;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.MissingRequestValueException;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.adapter.ForwardedHeaderTransformer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The starter on WebFlux and Reactor Netty, with both of the ways in which forwarded fields apply.
 */
class WebFluxTest extends SpringContract {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @RestController
  static class App {

    @Bean
    SecurityWebFilterChain security(
        ServerHttpSecurity http, ReactiveOpaqueTokenIntrospector tokens) {
      return http.csrf(csrf -> csrf.disable())
          .oauth2ResourceServer(server -> server.opaqueToken(opaque -> opaque.introspector(tokens)))
          .authorizeExchange(exchanges -> exchanges.anyExchange().permitAll())
          .build();
    }

    @Bean
    ReactiveOpaqueTokenIntrospector tokens() {
      return token -> Mono.fromCallable(() -> ownerOf(token));
    }

    @Bean
    ForwardedHeaderTransformer forwardedHeaderTransformer() {
      return new ForwardedHeaderTransformer() {
        @Override
        public ServerHttpRequest apply(ServerHttpRequest request) {
          String prefix = request.getHeaders().getFirst("Framework-Prefix");
          return prefix == null
              ? request
              : super.apply(request.mutate().header("X-Forwarded-Prefix", prefix).build());
        }
      };
    }

    @Bean
    @Order(-1000)
    WebFilter earlyRewriter() {
      return rewriter("Early-Path");
    }

    @Bean
    @Order(1000)
    WebFilter lateRewriter() {
      return rewriter("Late-Path");
    }

    @Bean
    RouterFunction<ServerResponse> functions() {
      return RouterFunctions.route()
          .POST("/cases/function", request -> Mono.error(new ServerWebInputException("inside")))
          .POST(
              "/cases/bound",
              request ->
                  request
                      .bind(OrderControllers.Search.class)
                      .flatMap(
                          search ->
                              ServerResponse.ok()
                                  .bodyValue(OrderControllers.show(search.status()))))
          .POST(
              "/forms/bound",
              request ->
                  request
                      .bind(OrderControllers.Search.class)
                      .flatMap(
                          search ->
                              ServerResponse.ok()
                                  .bodyValue(new OrderControllers.Cases().form(search))))
          .POST(
              "/cases/subject",
              request ->
                  ServerResponse.ok()
                      .bodyValue(
                          ReactivePermits.verified(request.exchange())
                              .orElseThrow()
                              .permit()
                              .subject()))
          .build();
    }

    @PostMapping("/cases/throws-the-same")
    void throwsTheSame(HttpMethod method) throws NoSuchMethodException {
      throw new MissingRequestValueException(
          "count",
          int.class,
          "query parameter",
          new MethodParameter(App.class.getDeclaredMethod("throwsTheSame", HttpMethod.class), 0));
    }

    @PostMapping("/cases/lazy")
    Mono<String> lazy(@Valid @RequestBody Mono<OrderControllers.Item> item) {
      return item.map(OrderControllers.Item::name);
    }

    @PostMapping("/cases/streamed")
    Flux<String> streamed(ServerHttpResponse response) {
      response.addCookie(ResponseCookie.from("s", "1").build());
      return Flux.just("one ", "two").publishOn(Schedulers.parallel());
    }

    @PostMapping("/cases/broken-stream")
    Flux<String> brokenStream() {
      return Flux.just("one ").concatWith(Mono.error(new NumberFormatException()));
    }

    @ExceptionHandler(NumberFormatException.class)
    ResponseEntity<String> swallow() {
      return ResponseEntity.ok("fine");
    }

    @PostMapping("/files/parts")
    Mono<String> parts(@RequestPart String note, @RequestPart FilePart file) {
      return DataBufferUtils.join(file.content())
          .map(
              bytes ->
                  note
                      + ' '
                      + file.filename()
                      + ' '
                      + HexFormat.of().formatHex(bytes.toString(ISO_8859_1).getBytes(ISO_8859_1)));
    }

    private static WebFilter rewriter(String field) {
      return (exchange, chain) -> {
        String path = exchange.getRequest().getHeaders().getFirst(field);
        return chain.filter(
            path == null
                ? exchange
                : exchange.mutate().request(request -> request.path(path)).build());
      };
    }
  }

  /** Boot would prefer Tomcat, and versions 3 and 4 have the factory in different packages. */
  static SpringApplicationBuilder onNetty(Class<?> application) {
    String factory =
        SpringBootVersion.getVersion().startsWith("3.")
            ? "org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory"
            : "org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory";
    return new SpringApplicationBuilder(application)
        .web(WebApplicationType.REACTIVE)
        .initializers(
            context ->
                ((GenericApplicationContext) context)
                    .registerBean(ClassUtils.resolveClassName(factory, null)));
  }

  @Override
  SpringApplicationBuilder application() {
    return onNetty(App.class)
        .properties(
            "server.forward-headers-strategy=native",
            "spring.webflux.hiddenmethod.filter.enabled=true",
            "boundpermit.hang-up-timeout=60s");
  }

  /** The verifier calls its store on threads of its own, so the listeners show where it waited. */
  @AfterEach
  void nothingThatBlocksHasRunOnAnEventLoop() {
    assertThat(blockedThreads).noneMatch(Schedulers::isNonBlockingThread);
  }

  @Test
  void theServersThreadsAreKnownAsEventLoops() throws IOException {
    api.post("/orders", "{}").send(port);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("reactor-http"))
        .isNotEmpty()
        .allMatch(Schedulers::isNonBlockingThread);
    assertThat(blockedThreads).anyMatch(thread -> thread.getName().startsWith("boundpermit-gate"));
  }

  @ParameterizedTest
  @CsvSource({
    "lazy,400,EFFECT_UNKNOWN",
    "broken-stream,500,EFFECT_UNKNOWN",
    "subject,200,EFFECTED"
  })
  void whatHappensLazilyHasOneConclusion(String path, int status, Outcome outcome)
      throws IOException {
    assertThat(sendTwice(api.post("/cases/" + path, "{}"), outcome).status()).isEqualTo(status);
  }

  @Test
  void aStreamIsHeldAndKeepsItsCookie() throws IOException {
    Reply reply = sendTwice(api.post("/cases/streamed", "{}"), Outcome.EFFECTED);
    assertThat(List.of(reply.body(), reply.field("Set-Cookie"))).containsExactly("one two", "s=1");
  }

  @Test
  void aBodyThatIsEndlessOrHasNoPermitIsRefusedAndBurnsNoPermit() throws IOException {
    PermitRequest order = api.post("/orders", "{}");
    String endless =
        order.head("Transfer-Encoding: chunked") + "100001\r\n" + " ".repeat(0x100001) + "\r\n";
    assertThat(RawHttpConnection.exchange(port, endless).status()).isEqualTo(413);
    assertThat(
            RawHttpConnection.exchange(
                    port, "POST /orders HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\n")
                .status())
        .isEqualTo(403);
    assertThat(order.send(port).status()).isEqualTo(201);
  }

  @Test
  void noFilterChangesTheHandlerUnnoticed() throws IOException {
    PermitRequest order = api.post("/cases/who", "{}");
    assertThat(order.field("Early-Path", "/cases/streamed").send(port).body())
        .contains("A filter has changed");
    assertThat(conclusions).isEmpty();
    assertThat(
            sendTwice(
                    api.post("/cases/who", "{}").field("Late-Path", "/cases/streamed"),
                    Outcome.NOTHING_DONE)
                .status())
        .isEqualTo(403);
    for (String field : List.of("Early-Path", "Late-Path")) {
      assertThat(RawHttpConnection.bare(port, OPEN, field + ": /orders/7").status()).isEqualTo(403);
    }
  }

  @Test
  void springsOwnForwardedPrefixCannotChooseTheHandler() throws IOException {
    PermitRequest order = api.post("/orders/7/cancel", "{}").field("Framework-Prefix", "/orders/7");
    assertThat(
            RawHttpConnection.exchange(
                    port, order.text().replace("POST /orders/7/cancel", "POST /cancel"))
                .body())
        .contains("\"step\":8");
    assertThat(api.post("/cases/who", "{}").field("Framework-Prefix", "/pay").send(port).body())
        .isEqualTo("agent-7");
  }
}
