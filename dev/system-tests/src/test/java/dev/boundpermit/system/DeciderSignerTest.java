package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionExecutor;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RemoteSigner;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a decider does while its signer fails. */
class DeciderSignerTest {
  private static final Caller AGENT = Caller.named("agent-7");
  private static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          compensating_command: undo
          caps: {daily_rate: 2}
          present_bound: https://payments.example
          bound_permit_action_type: pay/1
          currentness: status-checked
        - {action_type: undo, tier: 1, dry_run: false, compensating_command: undo}
      """;

  private final RemoteSigner signer = new RemoteSigner(SigningKey.generate());
  private final SigningKey admin = SigningKey.generate();
  private final ActionRequest.Builder request =
      ActionRequest.builder("pay")
          .audience(Agent.AUDIENCE)
          .presenterThumbprint(admin.verificationKey().thumbprint());
  @TempDir Path folder;
  private Decider decider;

  @BeforeEach
  void open() {
    decider =
        Decider.builder()
            .policies(PolicySet.parse(POLICIES))
            .issuer(Agent.ISSUER)
            .key(signer)
            .statusBase(URI.create(Agent.ISSUER + "/status/"))
            .sqlite(folder.resolve("decider.db"));
  }

  @AfterEach
  void checkTheLedger() {
    try {
      LedgerReport report =
          LedgerVerifier.of(List.of(signer.verificationKey(), admin.verificationKey()))
              .verify(decider.ledger());
      assertThat(report.fault()).isEmpty();
      assertThat(report.rows(Assurance.SELF_CONSISTENT)).isZero();
    } finally {
      decider.close();
    }
  }

  /** A decision signs its permit, and then its row. */
  @ParameterizedTest
  @CsvSource({
    "THROWS,0",
    "THROWS,1",
    "THROWS_AN_ERROR,1",
    "SIGNS_WITH_ANOTHER_KEY,0",
    "SIGNS_WITH_ANOTHER_KEY,1"
  })
  void aDecisionThatCannotBeSignedSpendsNothing(RemoteSigner.State fault, int signaturesFirst) {
    signer.spared.set(signaturesFirst);
    signer.state = fault;
    assertUnavailable(this::pay);
    signer.state = RemoteSigner.State.WORKS;
    assertThat(Stream.generate(this::pay).limit(3).map(decision -> decision.permit().isPresent()))
        .containsExactly(true, true, false);
  }

  @Test
  void aReportIsRefusedWholeAndCanBeSentAgain() {
    Report report = Report.of(pay().id(), Report.Outcome.SUCCESS);
    signer.state = RemoteSigner.State.THROWS;
    assertUnavailable(() -> decider.report(AGENT, report));
    assertThat(decider.pendingIntents()).isOne();
    signer.state = RemoteSigner.State.WORKS;
    decider.report(AGENT, report);
    assertThat(decider.pendingIntents()).isZero();
  }

  @Test
  void anExecutorHandsOverTheResultThatItCouldNotReport() {
    ActionExecutor executor =
        ActionExecutor.of(decider, Duration.ofSeconds(30))
            .with(
                "undo",
                action -> {
                  signer.state = RemoteSigner.State.THROWS;
                  return Map.of("refund", "r-1");
                });
    DeciderException failure =
        catchThrowableOfType(
            DeciderException.class,
            () -> executor.execute(AGENT, ActionRequest.builder("undo").build()));
    signer.state = RemoteSigner.State.WORKS;
    Decision reported = decider.report(AGENT, failure.unreported().orElseThrow());
    assertThat(reported.kind()).isEqualTo(Decision.Kind.EXECUTED);
    assertThat(reported.payload()).contains(Map.of("refund", "r-1"));
  }

  @Test
  void listsCheckpointsAndHealthFailAsTheDecidersOwnFailure() {
    assertThat(decider.statusList(0)).isPresent();
    signer.state = RemoteSigner.State.THROWS;
    assertUnavailable(() -> decider.statusList(0).orElseThrow());
    assertUnavailable(() -> decider.ledger().checkpoint().toJson());
    assertUnavailable(
        () -> {
          decider.checkDatabase();
          return true;
        });
    assertUnavailable(() -> decider.setKillSwitch(true, "ann"));
    assertThat(decider.killSwitch()).isFalse();
  }

  @Test
  void anAdminsOwnKeyTurnsTheKillSwitchOnWhileDecisionsWaitForTheSigner() {
    signer.state = RemoteSigner.State.HANGS;
    int before = signer.calls.get();
    ExecutorService agents = Executors.newCachedThreadPool();
    ActionRequest action = request.build();
    List<CompletableFuture<Void>> refused =
        IntStream.range(0, 30)
            .mapToObj(
                i ->
                    CompletableFuture.runAsync(
                        () ->
                            assertUnavailable(
                                () -> decider.decide(Caller.named("agent-" + i), action)),
                        agents))
            .toList();
    Polling.until("a decision holds the database", () -> signer.calls.get() > before);
    try (Decider own = Decider.builder().key(admin).sqlite(folder.resolve("decider.db"))) {
      own.setKillSwitch(true, "ann");
    }
    refused.forEach(CompletableFuture::join);
    agents.shutdown();
    assertThat(signer.calls.get() - before)
        .as("decisions that waited for the signer")
        .isLessThan(10);
    signer.state = RemoteSigner.State.WORKS;
    Polling.until("the node denies", () -> pay().permit().isEmpty());
    assertThat(decider.killSwitch()).isTrue();
  }

  private Decision pay() {
    return decider.decide(AGENT, request.build());
  }

  private static void assertUnavailable(Callable<?> call) {
    assertThatThrownBy(call::call)
        .hasMessageContaining("the signer")
        .isInstanceOfSatisfying(
            DeciderException.class,
            e -> assertThat(e.kind()).isEqualTo(DeciderException.Kind.UNAVAILABLE));
  }
}
