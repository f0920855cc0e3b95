package dev.boundpermit.system;

import static dev.boundpermit.system.BearerTokenFilter.ownerOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.proxy.ProxyServer;
import dev.boundpermit.server.proxy.TrustedProxies;
import dev.boundpermit.server.proxy.Upstream;
import dev.boundpermit.system.BearerTokenFilter.Person;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.trust.ActionType;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The adapters' contract on the proxy, and what the service behind it can rely on. */
class ProxyContractTest extends AdapterContract {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Headers received;
  private HttpServer service;
  private ProxyServer proxy;

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings)
      throws Exception {
    service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.setExecutor(threads);
    service.createContext("/", this::serve);
    service.start();
    PermitGate.Builder gate = PermitGate.builder(verifier).open("/people/**");
    settings.accept(gate);
    Duration timeout = Duration.ofSeconds(60);
    proxy =
        new ProxyServer(
            new ServerSettings(
                new ListenAddress("127.0.0.1", 0), null, request -> {}, new SimpleMeterRegistry()),
            gate.build(),
            new Upstream(
                URI.create("http://127.0.0.1:" + service.getAddress().getPort()),
                timeout,
                timeout,
                null),
            new TrustedProxies(List.of()),
            1 << 20,
            timeout);
    return URI.create(proxy.start()).getPort();
  }

  @Override
  protected void stop() {
    proxy.stop();
    service.stop(0);
    threads.shutdown();
  }

  /** Returns who is calling, or null if the request must get 401. */
  private static String callerOf(String path, Headers headers) {
    if (path.startsWith("/people/")) {
      Person person = ownerOf(headers.getFirst("Authorization"));
      return person == null ? null : person.name();
    }
    return headers.getFirst("AADP-Verified-Subject");
  }

  private void serve(HttpExchange exchange) throws IOException {
    received = exchange.getRequestHeaders();
    String path = exchange.getRequestURI().getRawPath();
    byte[] body = exchange.getRequestBody().readAllBytes();
    String caller = callerOf(path, received);
    Response answer =
        caller == null && !OPEN.endsWith(path)
            ? Response.json(401, "{}")
            : handle(path.replaceFirst("^/people", ""), received.getFirst("Content-Type"), body)
                .withHeader("Caller", String.valueOf(caller));
    answer.headers().forEach(exchange.getResponseHeaders()::put);
    exchange.sendResponseHeaders(
        answer.status(), answer.bodyLength() == 0 ? -1 : answer.bodyLength());
    try (exchange) {
      if (answer.bodyLength() > 0) {
        exchange.getResponseBody().write(answer.body());
      }
    }
  }

  @Test
  void peopleHaveAnEntryOfTheirOwn() throws IOException {
    String token = "Authorization: Bearer anns-token";
    assertThat(RawHttpConnection.bare(port, "POST /people/orders", token).field("Caller"))
        .isEqualTo("ann");
    assertThat(api.post("/orders", "{}").send(port).field("Caller")).isEqualTo("agent-7");
    assertThat(
            RawHttpConnection.bare(
                    port,
                    "POST /people/orders",
                    "Authorization: Bearer guess",
                    "AADP-Verified-Subject: agent-7")
                .status())
        .isEqualTo(401);
    assertThat(received.containsKey("AADP-Verified-Subject")).isFalse();
    for (String path :
        List.of("/orders", "/people/../orders", "/people/%2e%2e/orders", "/People/orders")) {
      assertThat(RawHttpConnection.bare(port, "POST " + path, token).status())
          .as(path)
          .isIn(400, 403);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POST,/orders,application/x+json,application/json",
    "POST,/orders,Application/X+JSON; charset=utf-8,application/json",
    "POST,/orders,application/merge-patch+json,application/json",
    "POST,/orders,application/json; charset=utf-8,application/json; charset=utf-8",
    "PATCH,/orders/7,application/x+json,application/json",
    "PATCH,/orders/7,application/merge-patch+json,application/merge-patch+json",
    "PUT,/orders/7,application/order+json,application/order+json",
    "POST,/files/raw,application/x+json,application/x+json"
  })
  void theCallerCannotChooseAJsonTypeThatTheServiceIgnores(
      String method, String path, String sent, String forwarded) throws IOException {
    assertThat(api.request(method, path, sent, "{}".getBytes(UTF_8)).send(port).status())
        .isEqualTo(201);
    assertThat(received.get("Content-Type")).containsExactly(forwarded);
  }

  /**
   * The candidates are every field that Jetty knows, that the proxy's tables name, or that it adds.
   */
  @Test
  void noTypeCanListAFieldThatTheProxyRemovesOrRewrites() throws Exception {
    PermitRequest plain = api.post("/orders", "{}");
    plain.send(port);
    Set<String> changed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    changed.addAll(received.keySet());
    plain.fields().keySet().forEach(changed::remove);

    Set<String> listable = candidates();
    listable.removeIf(name -> !isListable(name));
    for (String name : listable) {
      assertThat(api.post("/orders", "{}").field(name, "one=1").send(port).status())
          .as(name)
          .isEqualTo(201);
      if (!List.of("one=1").equals(received.get(name))) {
        changed.add(name);
      }
    }

    assertThat(listable).contains("Accept", "If-Match", "User-Agent");
    assertThat(changed).contains("Host").noneMatch(ProxyContractTest::isListable);
  }

  private static Set<String> candidates() throws ReflectiveOperationException {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(HttpHeader.values()).map(HttpHeader::asString).forEach(names::add);
    names.addAll(List.of("AADP-Verified-Other", "X-Forwarded-Other", "X-Forwardedother"));
    for (Field table :
        Class.forName("dev.boundpermit.server.proxy.ProxyFields").getDeclaredFields()) {
      table.setAccessible(true);
      if (table.get(null) instanceof Set<?> listed) {
        listed.forEach(name -> names.add((String) name));
      }
    }
    List.copyOf(names).forEach(name -> names.add(name.replace('-', '_')));
    return names;
  }

  private static boolean isListable(String name) {
    try {
      ActionType.builder("type", "POST /orders").headers(name);
      return true;
    } catch (IllegalArgumentException refused) {
      return false;
    }
  }
}
