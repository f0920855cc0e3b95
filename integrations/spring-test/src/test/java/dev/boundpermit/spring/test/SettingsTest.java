package dev.boundpermit.spring.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.RemoteSigner;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.spring.PermitFilterCustomizer;
import dev.boundpermit.spring.PermitVerifierCustomizer;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.MvcResult;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.request.RequestPostProcessor;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;

class SettingsTest {
  private final Agent agent = new Agent();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "boundpermit.store=,boundpermit.store must be",
    "boundpermit.store=datasource,no one DataSource",
    "boundpermit.trust=file:none.yaml,boundpermit.trust: cannot read",
    "boundpermit.reprot-only=true,boundpermit.reprot-only",
    "boundpermit.open=/**,through with no permit",
    "boundpermit.confirmation-signer=kms,either boundpermit.confirmation-key or",
    "boundpermit.audit-signer=kms,need boundpermit.audit-file"
  })
  void aWrongSettingStopsTheStart(String setting, String message) {
    assertThatThrownBy(() -> RunningShop.start(agent, folder, setting).close())
        .hasStackTraceContaining(message);
  }

  @Test
  void everyPropertyIsDescribedForTheIde() throws Exception {
    URL starter = PermitFilterCustomizer.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader jar = new URLClassLoader(new URL[] {starter}, null);
        InputStream in = jar.getResourceAsStream("META-INF/spring-configuration-metadata.json")) {
      assertThat(
              (List<?>) StrictJson.object(in.readAllBytes(), JsonLimits.DEFAULT).get("properties"))
          .hasSize(
              Class.forName("dev.boundpermit.spring.PermitProperties").getRecordComponents().length)
          .allMatch(property -> ((Map<?, ?>) property).containsKey("description"));
    }
  }

  @Test
  void aReportLetsAllThroughAndCountsIt() throws IOException {
    try (RunningShop shop = RunningShop.start(agent, folder, "boundpermit.report-only=true")) {
      PermitRequest order = agent.order();
      assertThat(
              List.of(
                  order.send(shop.port()),
                  order.send(shop.port()),
                  agent.order().body("{}".getBytes(UTF_8)).send(shop.port())))
          .extracting(reply -> reply.field("Subject"))
          .containsOnly("nobody");
      assertThat(shop.checks("outcome", "would-pass", "mode", "report-only")).isEqualTo(2);
      assertThat(shop.checks("outcome", "refused", "step", "9")).isOne();
      assertThat(shop.context().getBean(Reservations.class).find(Agent.ISSUER, order.permit.id()))
          .isEmpty();
    }
  }

  @Test
  @NeedsServers
  void healthFollowsTheStore() throws IOException {
    try (RedisServer redis = RedisServer.started();
        RunningShop shop = RunningShop.start(agent, folder, "boundpermit.store=" + redis.url())) {
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(201);
      redis.command("CONFIG SET maxmemory 1");
      assertThat(shop.health())
          .matches(reply -> reply.status() == 503 && reply.body().contains("OOM"));
      redis.kill();
      Polling.until("the cause changes", () -> !shop.health().body().contains("OOM"));
      assertThat(shop.health().status()).isEqualTo(503);
      redis.start();
      Polling.until("it is healthy again", () -> shop.health().status() == 200);
    }
  }

  @Test
  @NeedsServers
  void readinessFailsOnAStandbyUntilItIsPromoted() throws Exception {
    try (PostgresServer primary = PostgresServer.started();
        TcpForwarder name = new TcpForwarder(primary);
        RunningShop shop =
            RunningShop.start(
                agent,
                folder,
                "spring.autoconfigure.exclude=",
                "boundpermit.store=datasource",
                "spring.datasource.url=" + name.url(),
                "boundpermit.open=GET /actuator/health/**",
                "management.endpoint.health.probes.enabled=true",
                "management.endpoint.health.group.readiness.include=readinessState,boundpermit");
        PostgresServer standby = primary.laggingReplica()) {
      Callable<Reply> readiness =
          () -> RawHttpConnection.bare(shop.port(), "GET /actuator/health/readiness");
      Polling.until("it is ready", () -> readiness.call().status() == 200);
      name.leadTo(standby);
      primary.stop();
      Polling.until("the standby shows", () -> readiness.call().body().contains("read-only"));
      assertThat(readiness.call().status()).isEqualTo(503);
      standby.promote();
      Polling.until("it is ready again", () -> readiness.call().status() == 200);
    }
  }

  @Test
  @NeedsServers
  void aDataSourceThatLeadsToMySqlHoldsTheStore() throws Exception {
    try (MySqlServer server = MySqlServer.started();
        RunningShop shop =
            RunningShop.start(
                agent,
                folder,
                "spring.autoconfigure.exclude=",
                "boundpermit.store=datasource",
                "spring.datasource.url=" + server.url())) {
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(201);
      assertThat(server.sql("SELECT state FROM boundpermit_reservation")).isEqualTo("effected");
    }
  }

  @Test
  void theHelperSignsForMockMvcWithEveryCheckOn() throws Exception {
    TestPermits permits = TestPermits.like(Trust.parseYaml(agent.trust("")));
    try (RunningShop shop =
        RunningShop.start(
            agent,
            folder,
            context -> context.getBeanFactory().registerSingleton("trust", permits.trust()))) {
      MockMvc mvc =
          MockMvcBuilders.webAppContextSetup((WebApplicationContext) shop.context())
              .addFilters(
                  shop.context().getBean("permitFilter", FilterRegistrationBean.class).getFilter())
              .build();
      RequestPostProcessor permit = permits.permit("pay", Action.parse(Agent.BODY));
      List<Integer> statuses = new ArrayList<>();
      for (String body : List.of("{}", Agent.BODY, Agent.BODY)) {
        statuses.add(
            mvc.perform(
                    MockMvcRequestBuilders.post("/v1/transfers")
                        .contentType("application/json")
                        .content(body)
                        .with(permit))
                .andReturn()
                .getResponse()
                .getStatus());
      }
      assertThat(statuses).containsExactly(403, 201, 201);
      MvcResult started =
          mvc.perform(
                  MockMvcRequestBuilders.post("/v1/transfers")
                      .header("Way", "callable")
                      .content(Agent.BODY)
                      .with(permits.permit("pay", Action.parse(Agent.BODY))))
              .andReturn();
      assertThat(
              mvc.perform(MockMvcRequestBuilders.asyncDispatch(started))
                  .andReturn()
                  .getResponse()
                  .getContentAsString())
          .isEqualTo("40.00 as 2");
    }
  }

  @Test
  void aVerifierOfTheApplicationsOwnNeedsNoOtherSetting() throws IOException {
    PermitVerifier own = agent.verifier(MemoryConsumeStore.create()).build();
    try (RunningShop shop =
        RunningShop.start(
            agent,
            folder,
            context -> context.getBeanFactory().registerSingleton("own", own),
            "boundpermit.store=",
            "boundpermit.confirmation-key=",
            "boundpermit.trust=")) {
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(201);
      assertThat(shop.context().getBeanNamesForType(Reservations.class)).isEmpty();
    }
  }

  @Test
  void aVerifierOfTheApplicationsOwnDropsNoSettingInSilence() {
    PermitVerifier own = agent.verifier(MemoryConsumeStore.create()).build();
    PermitVerifierCustomizer rule = verifier -> verifier.localPolicy(call -> false);
    assertThatThrownBy(
            () ->
                RunningShop.start(
                        agent,
                        folder,
                        context -> {
                          context.getBeanFactory().registerSingleton("own", own);
                          context.getBeanFactory().registerSingleton("blockedPayees", rule);
                        },
                        "boundpermit.auditFile=audit.jsonl")
                    .close())
        .hasMessageContainingAll(
            "would be ignored",
            "boundpermit.trust",
            "boundpermit.store",
            "boundpermit.confirmation-key",
            "boundpermit.audit-file",
            "blockedPayees");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "confirmation-key=JWK",
        "confirmation-key=file:JWK",
        "confirmation-key=SECRET",
        "confirmation-key=file:SECRET",
        "confirmation-key.d=SECRET",
        "audit-key=-----BEGIN PRIVATE KEY----- SECRET",
        "trust=JWK",
        "confirmation-kye=JWK"
      })
  void aKeyGivenInPlaceOfItsPathIsNotShown(String setting) {
    String jwk = agent.recipientKey.toPrivateJwk();
    String secret = (String) StrictJson.object(jwk, JsonLimits.DEFAULT).get("d");
    String given = "boundpermit." + setting.replace("SECRET", secret).replace("JWK", jwk);
    Throwable failure = catchThrowable(() -> RunningShop.start(agent, folder, given).close());
    assertThat(Throwables.getStackTrace(failure))
        .contains("give the file's path")
        .doesNotContain(secret);
  }

  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
        "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
      })
  static final class Bare {}

  @Test
  void aReactiveApplicationDoesNotStartUnprotected() {
    SpringApplicationBuilder reactive =
        new SpringApplicationBuilder(Bare.class)
            .web(WebApplicationType.REACTIVE)
            .properties("server.address=127.0.0.1", "server.port=0", "logging.level.root=off");
    assertThatThrownBy(() -> reactive.run().close())
        .hasStackTraceContaining("boundpermit.trust is not set");
  }

  @Test
  void theTrustFileIsFollowedAndABadOneShowsInTheHealth() throws IOException {
    try (RunningShop shop = RunningShop.start(agent, folder)) {
      Files.writeString(folder.resolve("trust.yaml"), "audience: [");
      Polling.until("the health says so", () -> shop.health().body().contains("trustNotReloaded"));
      assertThat(List.of(shop.health().status(), agent.order().send(shop.port()).status()))
          .containsExactly(200, 201);
      Agent next = new Agent();
      next.save(folder);
      Polling.until("the new agent pays", () -> next.order().send(shop.port()).status() == 201);
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(403);
    }
  }

  @Test
  void theLogIsKeptWatchedAndClosed() throws IOException {
    Path log = folder.resolve("audit.jsonl");
    MemoryAuditSink own = MemoryAuditSink.create();
    try (RunningShop shop =
        RunningShop.start(
            agent,
            folder,
            context -> context.getBeanFactory().registerSingleton("own", own),
            "boundpermit.audit-file=" + log,
            "boundpermit.audit-strangers=0",
            "boundpermit.record-file=" + folder.resolve("requests"))) {
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(201);
      assertThat(own.events()).hasSize(2);
      Files.move(log, folder.resolve("away"));
      assertThat(shop.health().body()).contains("DOWN", "another program has moved");
      assertThat(agent.order().send(shop.port()).status()).isEqualTo(503);
      assertThat(shop.health().body()).contains("DOWN", "moved or changed");
      Files.move(folder.resolve("away"), log);
      Polling.until("it is healthy again", () -> shop.health().status() == 200);
      assertThat(RawHttpConnection.bare(shop.port(), "GET /v1/transfers").status()).isEqualTo(403);
      assertThat(shop.calls()).isOne();
    }
    assertThat(AuditVerifier.of(agent.recipientKey.verificationKey()).verify(log).ok()).isTrue();
    assertThat(Files.readAllLines(log)).last().asString().contains("\"count\":1", "malformed");
    assertThat(Files.readAllLines(folder.resolve("requests"))).hasSize(3);
    AuditFile.open(log, agent.recipientKey).close();
  }

  @Test
  void aSignerBeanSignsConfirmationsAndTheLogOnlyIfAPropertyNamesIt() throws IOException {
    RemoteSigner kms = new RemoteSigner(agent.recipientKey);
    RemoteSigner other = new RemoteSigner(SigningKey.generate());
    Path log = folder.resolve("audit.jsonl");
    try (RunningShop shop =
        RunningShop.start(
            agent,
            folder,
            context -> {
              context.getBeanFactory().registerSingleton("kms", kms);
              context.getBeanFactory().registerSingleton("other", other);
            },
            "boundpermit.confirmation-key=",
            "boundpermit.confirmation-signer=kms",
            "boundpermit.audit-file=" + log,
            "boundpermit.on-audit-failure=continue")) {
      PermitRequest order = agent.order();
      assertThat(order.confirmed(order.send(shop.port())).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECTED);
      kms.state = RemoteSigner.State.THROWS;
      assertThat(shop.health().body()).contains("DOWN", "the service is down");
      kms.state = RemoteSigner.State.WORKS;
      Polling.until("it is healthy again", () -> shop.health().status() == 200);
    }
    assertThat(other.calls).hasValue(0);
    assertThat(AuditVerifier.of(kms.verificationKey()).verify(log))
        .hasToString("the chain holds up to seq 2");
    assertThatThrownBy(
            () ->
                RunningShop.start(
                        agent,
                        folder,
                        "boundpermit.confirmation-key=",
                        "boundpermit.confirmation-signer=kms")
                    .close())
        .hasStackTraceContaining("not the name of a Signer bean");
  }
}
