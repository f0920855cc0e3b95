package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RemoteSigner;
import dev.boundpermit.issuer.Attempt;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.issuer.Transport;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a recipient and an agent do while their signer fails. */
@Tag("once")
class FailingSignerTest {
  private static final Response PAID = Response.json(201, "{\"id\":\"t-1\"}");
  private static final String FIELD = "AADP-Confirmation";

  private final Agent agent = new Agent();
  private final RemoteSigner signer = new RemoteSigner(agent.recipientKey);
  private final ConsumeStore store = MemoryConsumeStore.create();
  private final PermitVerifier.Builder settings = agent.verifier(store).confirmationKey(signer);
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = "WORKS", mode = EnumSource.Mode.EXCLUDE)
  void aResultIsStoredAndReturnedAndALaterRepeatGetsItsConfirmation(RemoteSigner.State fault)
      throws Exception {
    PermitVerifier verifier = settings.build();
    Request request = agent.order().request();
    Verified verified = (Verified) verifier.verify(request);
    signer.state = fault;
    Conclusion conclusion = verified.effected("t-1", PAID);
    assertThat(conclusion.response()).isEqualTo(PAID);
    assertThat(conclusion.storeFailure()).isEmpty();
    assertThat(((Repeat) verifier.verify(request)).response()).isEqualTo(PAID);

    signer.state = RemoteSigner.State.WORKS;
    Polling.until(
        "the repeat is confirmed",
        () -> ((Repeat) verifier.verify(request)).completion().confirmation().isPresent());
    String token = ((Repeat) verifier.verify(request)).response().headers().get(FIELD).get(0);
    assertThat(
            agent
                .confirmations
                .verify(token, List.of(Attempt.of(request, Instant.now())))
                .actionId())
        .contains("t-1");
  }

  @Test
  void noNewPermitIsUsedUpUntilTheSignerWorksAgain() {
    PermitVerifier verifier = settings.build();
    Verified first = (Verified) verifier.verify(agent.order().request());
    signer.state = RemoteSigner.State.THROWS;
    first.nothingDone(PAID);
    PermitRequest order = agent.order();
    CouldNotCheck verdict = (CouldNotCheck) verifier.verify(order.request());
    assertThat(verdict.dependency()).isEqualTo(Dependency.CONFIRMATION_KEY);
    assertThat(verdict.response().status()).isEqualTo(503);
    assertThat(Reservations.in(store).find(Agent.ISSUER, order.permit.id())).isEmpty();
    assertThat(verifier.confirmationKeyFailure()).get().asString().contains("the service is down");

    signer.state = RemoteSigner.State.WORKS;
    assertThat(verifier.verify(order.request())).isInstanceOf(Verified.class);
    Polling.until("it is healthy", () -> verifier.confirmationKeyFailure().isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = "WORKS", mode = EnumSource.Mode.EXCLUDE)
  void aRefusalStaysTheSameRefusal(RemoteSigner.State fault) {
    signer.state = fault;
    Refused refused =
        (Refused) settings.localPolicy(call -> false).build().verify(agent.order().request());
    assertThat(refused.reason()).isEqualTo(Reason.LOCAL_POLICY);
    assertThat(refused.response().headers()).doesNotContainKey(FIELD);
  }

  @Test
  void aStoreAndASignerThatFailTogetherGiveCouldNotCheck() {
    signer.state = RemoteSigner.State.THROWS;
    JdbcConsumeStore closed = JdbcConsumeStore.sqlite(folder.resolve("permits.db"));
    closed.close();
    PermitVerifier verifier = settings.store(closed).build();
    for (int i = 0; i < 2; i++) {
      assertThat(((CouldNotCheck) verifier.verify(agent.order().request())).dependency())
          .isEqualTo(Dependency.CONSUME_STORE);
    }
  }

  @Test
  void anOperatorsResolutionChangesNothingUntilItCanBeSigned() {
    assertThat(settings.build().verify(agent.order().request())).isInstanceOf(Verified.class);
    Reservations operator = Reservations.in(store).withConfirmationKey(signer);
    StoredReservation record = operator.unsettled().findFirst().orElseThrow();
    signer.state = RemoteSigner.State.THROWS;
    assertThatThrownBy(() -> operator.resolveAsNothingDone(record))
        .isInstanceOf(SigningException.class);
    assertThat(operator.unsettled()).hasSize(1);
    signer.state = RemoteSigner.State.WORKS;
    assertThat(operator.resolveAsNothingDone(record).completion().orElseThrow().confirmation())
        .isPresent();
  }

  @ParameterizedTest
  @EnumSource(names = {"HANGS", "SIGNS_WITH_ANOTHER_KEY"})
  void theAuditLogKeepsAResultsEventUntilItCanBeSigned(RemoteSigner.State fault)
      throws IOException {
    Path file = folder.resolve("audit.jsonl");
    PermitRequest later = agent.order();
    try (AuditFile log = AuditFile.open(file, signer);
        PermitVerifier verifier = agent.verifier(store).audit(log).build()) {
      Verified verified = (Verified) verifier.verify(agent.order().request());
      signer.state = fault;
      assertThat(verified.effected("t-1", PAID).response().headers()).containsKey(FIELD);
      assertThat(((CouldNotCheck) verifier.verify(later.request())).dependency())
          .isEqualTo(Dependency.AUDIT_LOG);
      assertThat(Files.readAllLines(file)).hasSize(1);
      signer.state = RemoteSigner.State.WORKS;
      Polling.until("the log works", () -> verifier.auditFailure().isEmpty());
      assertThat(verifier.verify(later.request())).isInstanceOf(Verified.class);
      assertThat(verifier.lostAuditEvents()).isZero();
    }
    assertThat(Files.readAllLines(file).get(1)).contains("\"hookPoint\":\"complete\"", "t-1");
    assertThat(AuditVerifier.of(signer.verificationKey()).verify(file).ok()).isTrue();
  }

  @Test
  void queuedEventsKeepTheirOrderAndACallerWithNoDeadlineIsToldAtOnce() throws IOException {
    Path file = folder.resolve("audit.jsonl");
    try (AuditFile log = AuditFile.builder(file, signer).rollOverAt(1024).open()) {
      signer.state = RemoteSigner.State.THROWS;
      List<CompletableFuture<Void>> kept =
          IntStream.range(0, 40).mapToObj(i -> log.submit(List.of(event(i)))).toList();
      assertThatThrownBy(() -> log.record(event(99))).hasMessageContaining("the service is down");
      assertThatThrownBy(log::checkWritable).hasMessageContaining("the service is down");
      assertThat(kept).noneMatch(CompletableFuture::isDone);
      signer.state = RemoteSigner.State.WORKS;
      kept.forEach(CompletableFuture::join);
    }
    List<Object> ids = new ArrayList<>();
    for (Path part : LogFiles.after(file, 0)) {
      JsonLines.forEach(part, 4096, record -> ids.add(record.get("requestId")));
    }
    assertThat(ids).isEqualTo(IntStream.range(0, 40).mapToObj(i -> "r-" + i).toList());
    assertThat(AuditVerifier.of(signer.verificationKey()).verify(file))
        .hasToString("the chain holds up to seq 40");
  }

  @Test
  void closingSaysHowManyEventsCouldNotBeSignedAndFreesTheLog() throws IOException {
    Path file = folder.resolve("audit.jsonl");
    AuditFile log = AuditFile.open(file, signer);
    log.record(event(0));
    signer.state = RemoteSigner.State.THROWS;
    CompletableFuture<Void> kept = log.submit(List.of(event(1), event(2)));
    assertThatThrownBy(log::close).hasMessageContaining("events not written: 2");
    assertThatThrownBy(kept::join).hasMessageContaining("the service is down");
    assertThatThrownBy(() -> AuditFile.open(file, signer))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("the service is down");
    signer.state = RemoteSigner.State.WORKS;
    try (AuditFile again = AuditFile.open(file, signer)) {
      assertThat(again.checkpoint().count()).isOne();
    }
  }

  @Test
  void anAgentWhoseSignerFailsBetweenAttemptsStillLearnsTheResult() throws InterruptedException {
    RemoteSigner own = new RemoteSigner(agent.key);
    PermitClient client = PermitClient.of(RequestSigner.of(own), agent.confirmations);
    PermitVerifier verifier = settings.build();
    URI url = URI.create("https://payments.example/v1/transfers");
    byte[] body = Agent.BODY.getBytes(UTF_8);
    String permit = agent.order().permit.token();
    Transport losesTheFirstAnswer =
        fields -> {
          Request.Builder request =
              OutgoingRequest.request("POST", url)
                  .body(body)
                  .header("Content-Type", "application/json");
          fields.forEach(request::header);
          Verdict verdict = verifier.verify(request.build());
          if (verdict instanceof Verified verified) {
            verified.effected("t-1", PAID);
            own.state = RemoteSigner.State.THROWS;
            DaemonThreads.start(
                "test",
                () -> {
                  Polling.until("a retry could not be signed", () -> own.calls.get() > 2);
                  own.state = RemoteSigner.State.WORKS;
                });
            throw new IOException("the answer is lost");
          }
          return ((Repeat) verdict).response();
        };
    own.state = RemoteSigner.State.THROWS;
    assertThatThrownBy(() -> client.send("POST", url, body, permit, losesTheFirstAnswer))
        .isInstanceOf(SigningException.class);
    own.state = RemoteSigner.State.WORKS;
    assertThat(client.send("POST", url, body, permit, losesTheFirstAnswer))
        .asString()
        .startsWith("EFFECTED after 2 attempts");
  }

  static AuditEvent event(int number) {
    return AuditEvent.of(
        Map.of(
            "at",
            "2030-01-01T00:00:00Z",
            "requestId",
            "r-" + number,
            "hookPoint",
            "test",
            "ruleId",
            "r",
            "ruleVersion",
            "1",
            "mode",
            "enforce",
            "verdict",
            "pass",
            "status",
            "ok"));
  }
}
