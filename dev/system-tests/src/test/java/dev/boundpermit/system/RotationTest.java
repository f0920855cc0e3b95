package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.cli.Main;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.StatusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The proxy and the list's server as processes of 128 MB, on the real clock. Each test has its own.
 */
@NeedsServers
@Tag("load")
class RotationTest {
  private final Agent agent = new Agent();
  private final SigningKey newKey = SigningKey.generate();
  private final int port = Ports.claim();
  private final int upstreamPort = Ports.claim();
  private final int issuerPort = Ports.claim();
  private final String issuerUrl = "http://127.0.0.1:" + issuerPort;

  @TempDir Path folder;
  @AutoClose private final Service upstream = new Service(upstreamPort);
  @AutoClose private ChildProcess proxy;

  RotationTest() throws IOException {}

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void underLoadAKeyIsRotatedWithNoFailureAndWithdrawnInTime() throws Exception {
    try (Service keys = new Service(issuerPort)) {
      publish(keys, agent.issuerKey);
      serve(
          agent
                  .trust("")
                  .replace(
                      "keys: [" + agent.issuerKey.verificationKey().toJwk() + ']',
                      "jwks_uri: \"" + issuerUrl + "/keys\"")
              + "key_set_refresh_seconds: 3");
      AtomicReference<SigningKey> signing = new AtomicReference<>(agent.issuerKey);
      try (Steady load =
          new Steady(() -> order(issuer(signing.get()), grant()).send(port).status())) {
        load.await(200);
        publish(keys, agent.issuerKey, newKey);
        signing.set(newKey);
        load.await(200);
        publish(keys, newKey);
        Duration taken =
            timeUntil("the old key stops", () -> agent.order().send(port).status() != 201);
        assertThat(taken).as("the refresh and 5 s").isLessThan(Duration.ofSeconds(3 + 5));
        load.await(200);
        assertThat(load.statuses).containsOnly(201);
        System.out.println(load.statuses.size() + " requests through a rotation");
      }
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRevokedPermitIsRefusedInTimeAndAnOutageUsesNothingUp() throws Exception {
    Files.writeString(folder.resolve("issuer.jwk"), agent.issuerKey.toPrivateJwk());
    serve(withStatus());
    try (StatusRegistry registry =
        StatusRegistry.sqlite(folder.resolve("status.db"), URI.create(issuerUrl + "/status"))) {
      PermitIssuer.Builder issuer = issuer(agent.issuerKey).statusRegistry(registry);
      PermitRequest early = order(issuer, grant().statusChecked());
      assertThat(early.send(port).body()).contains("\"status\":503", "\"dependency\":\"status\"");
      assertThat(upstream.received).isEmpty();
      try (ChildProcess lists =
          command(
              "status",
              "serve",
              "--key",
              "issuer.jwk",
              "--status",
              "status.db",
              "--port",
              issuerPort)) {
        Polling.until("the permit pays", () -> early.send(port).status() == 201);
        PermitRequest revoked = order(issuer, grant().statusChecked().policyVersion("v1"));
        assertThat(
                ChildProcess.java(
                        folder,
                        Main.class.getName(),
                        "revoke",
                        "--status",
                        "status.db",
                        "--policy-version",
                        "v1")
                    .result())
            .contains("1 permit is revoked");
        assertThat(
                timeUntil(
                    "it is refused", () -> revoked.send(port).body().contains("stale-policy")))
            .isLessThan(Duration.ofSeconds(30));
        assertThat(order(issuer, grant().statusChecked()).send(port).status()).isEqualTo(201);
        assertThat(RawHttpConnection.bare(issuerPort, "GET /status/other-0").status())
            .isEqualTo(404);
        assertThat(lists.isAlive()).isTrue();
      }
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void signedListsThatInflateToHalfAGigabyteAreTurnedAway() throws Exception {
    ByteArrayOutputStream bomb = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(bomb)) {
      for (int i = 0; i < 512; i++) {
        out.write(new byte[1 << 20]);
      }
    }
    try (Service lists = new Service(issuerPort)) {
      lists.handler =
          exchange ->
              Service.answer(
                  exchange,
                  200,
                  signedList(issuerUrl + exchange.getRequestURI(), bomb.toByteArray()));
      serve(withStatus());
      AtomicInteger number = new AtomicInteger();
      try (Steady load =
          new Steady(
              () ->
                  agent
                      .order(
                          grant()
                              .statusChecked(
                                  URI.create(issuerUrl + "/status/" + number.incrementAndGet()), 0))
                      .send(port)
                      .status())) {
        load.await(32);
        assertThat(load.statuses).containsOnly(503);
      }
      assertThat(proxy.output()).contains("inflated list is larger than");
      assertThat(agent.order().send(port).status()).isEqualTo(201);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void theProxyFollowsItsTrustFileAndKeepsTheOldOneOverABadOne() throws Exception {
    serve(agent.trust(""));
    Files.writeString(folder.resolve("trust.yaml"), agent.trust("/unprotected"));
    proxy.awaitOutput(
        "the old trust stays in force: trust.yaml: the trust's route POST /unprotected");
    assertThat(agent.order().send(port).status()).isEqualTo(201);
    Files.writeString(
        folder.resolve("trust.yaml"),
        agent
            .trust("")
            .replace(agent.issuerKey.verificationKey().toJwk(), newKey.verificationKey().toJwk()));
    proxy.awaitOutput("the trust was reloaded");
    assertThat(
            List.of(
                agent.order().send(port).status(),
                order(issuer(newKey), grant()).send(port).status()))
        .containsExactly(403, 201);
  }

  /** Eight callers, who send one request after another. */
  private static final class Steady implements AutoCloseable {
    final Queue<Object> statuses = new ConcurrentLinkedQueue<>();
    private final ExecutorService callers = Executors.newCachedThreadPool();

    Steady(Callable<Integer> request) {
      for (int i = 0; i < 8; i++) {
        callers.execute(
            () -> {
              while (!callers.isShutdown()) {
                try {
                  statuses.add(request.call());
                } catch (Exception e) {
                  statuses.add(e);
                }
              }
            });
      }
    }

    void await(int more) {
      int goal = statuses.size() + more;
      Polling.until("requests are answered", () -> statuses.size() >= goal);
    }

    @Override
    public void close() {
      callers.shutdown();
      Polling.until("the callers stop", callers::isTerminated);
    }
  }

  private static Duration timeUntil(String what, Callable<Boolean> condition) {
    long start = System.nanoTime();
    Polling.until(what, condition);
    Duration taken = Duration.ofNanos(System.nanoTime() - start);
    System.out.println(what + " after " + taken.toMillis() + " ms");
    return taken;
  }

  private static void publish(Service site, SigningKey... keys) {
    String set =
        Arrays.stream(keys)
            .map(key -> key.verificationKey().toJwk())
            .collect(Collectors.joining(",", "{\"keys\":[", "]}"));
    site.handler = exchange -> Service.answer(exchange, 200, set);
  }

  private String signedList(String url, byte[] compressed) {
    String header =
        "{\"alg\":\"EdDSA\",\"typ\":\"statuslist+jwt\",\"kid\":\""
            + agent.issuerKey.verificationKey().thumbprint()
            + "\"}";
    String claims =
        "{\"sub\":\"%s\",\"iat\":%d,\"status_list\":{\"bits\":1,\"lst\":\"%s\"}}"
            .formatted(url, Instant.now().getEpochSecond(), Base64Url.encode(compressed));
    String input =
        Base64Url.encode(header.getBytes(UTF_8)) + '.' + Base64Url.encode(claims.getBytes(UTF_8));
    return input + '.' + Base64Url.encode(agent.issuerKey.sign(input.getBytes(UTF_8)));
  }

  private String withStatus() {
    return agent
        .trust("")
        .replace("may_grant", "status_uri_prefix: \"" + issuerUrl + "/status\", may_grant");
  }

  private Grant.Builder grant() {
    return agent.grant("pay", Agent.BODY).lifetime(Duration.ofMinutes(2));
  }

  private static PermitIssuer.Builder issuer(SigningKey key) {
    return PermitIssuer.builder().issuer(Agent.ISSUER).key(key);
  }

  private PermitRequest order(PermitIssuer.Builder issuer, Grant.Builder grant) {
    return agent.order(issuer.build().mint(grant.build()));
  }

  private void serve(String trust) throws IOException {
    Files.writeString(folder.resolve("trust.yaml"), trust);
    proxy =
        command(
            "serve",
            "--store",
            "jdbc:sqlite:permits.db",
            "--trust",
            "trust.yaml",
            "--protect",
            "/v1",
            "--port",
            port,
            "--upstream",
            "http://127.0.0.1:" + upstreamPort);
  }

  private ChildProcess command(Object... arguments) throws IOException {
    return ChildProcess.java(folder, Main.class.getName(), List.of(arguments))
        .awaitOutput("listening on");
  }
}
