package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** The decider's tables, in a database that publishes every table for logical replication. */
@NeedsServers
class DeciderOnPostgresTest {
  private static final Caller AGENT = Caller.named("agent-7");
  private static final Instant NOON = Instant.parse("2027-03-10T12:00:00Z");

  private final SigningKey key = SigningKey.generate();
  private final PGSimpleDataSource source = new PGSimpleDataSource();
  private final LedgerVerifier verifier = LedgerVerifier.of(List.of());
  @AutoClose private PostgresServer server;

  @BeforeEach
  void publish() throws IOException, SQLException {
    server = PostgresServer.started();
    source.setUrl(server.url());
    server.sql("CREATE PUBLICATION everything FOR ALL TABLES");
  }

  private Decider.Builder node(Instant now) {
    return Decider.builder().key(key).clock(Clock.fixed(now, ZoneOffset.UTC));
  }

  private static Decision decide(Decider decider, String type, int amount, long approval) {
    return decider.decide(
        AGENT,
        ActionRequest.builder(type).params(Map.of("amount", amount)).approval(approval).build());
  }

  @Test
  void aNewDatabaseIsCreatedAndItsKillSwitchWorks() {
    try (Decider decider =
        node(NOON)
            .policies(PolicySet.parse("policies: [{action_type: ask, tier: 3}]"))
            .zone(ZoneId.of("Europe/Berlin"))
            .postgres(source)) {
      decider.setKillSwitch(true, "ada");
      assertThat(decider.killSwitch()).isTrue();
      assertThat(verifier.verify(decider.ledger()).fault()).isEmpty();
    }
  }

  @Test
  void requestsThatRaceUnderOneKeyOnTwoNodesGetOneDecision() {
    PolicySet policies =
        PolicySet.parse(
            "policies: [{action_type: pay, tier: 1, dry_run: false, no_undo: it is sent}]");
    try (Decider one = node(NOON).policies(policies).postgres(source);
        Decider two = node(NOON).postgres(source)) {
      List<CompletableFuture<Decision>> racing = new ArrayList<>();
      for (int i = 0; i < 16; i++) {
        UUID id = UUID.fromString("abcdef01-2345-3789-8abc-%d%011x".formatted(i % 8, i));
        ActionRequest request = ActionRequest.builder("pay").id(id).keyedId(true).build();
        Decider node = i % 2 == 0 ? one : two;
        racing.add(
            CompletableFuture.supplyAsync(
                () -> node.decide(AGENT, request), work -> new Thread(work).start()));
      }

      List<Decision> decisions = racing.stream().map(CompletableFuture::join).toList();
      assertThat(decisions).filteredOn(it -> it.kind() == Decision.Kind.PERMITTED).hasSize(1);
      assertThat(decisions)
          .extracting(Decision::requestId)
          .containsOnly(decisions.get(0).requestId());
      assertThat(verifier.verify(one.ledger()).fault()).isEmpty();
    }
  }

  /** The sample has the same rows as that of permit-decider's MigrationTest. */
  @Test
  void aDatabaseOfVersion1IsReadAsItIsAndUpgradedByWhicheverNodeWritesFirst() throws Exception {
    server.sql(Files.readString(Path.of("src/test/resources/decider-1-postgresql.sql")));
    try (Decider one = node(NOON).postgres(source);
        Decider two = node(NOON).postgres(source)) {
      assertThat(verifier.verify(one.ledger()).fault()).isEmpty();
      assertThat(one.approvals().get(23).state()).isEqualTo(Approval.State.USED);
      assertThat(server.sql("SELECT format_version FROM boundpermit_decider")).isEqualTo("1");

      Stream.of(one, two)
          .map(node -> CompletableFuture.runAsync(() -> node.setKillSwitch(true, "ada")))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(server.sql("SELECT format_version FROM boundpermit_decider")).isEqualTo("4");
      assertThat(decide(two, "pay", 1, 0).reason()).isEqualTo(Reason.KILL_SWITCH);
      one.setKillSwitch(false, "ada");

      assertThat(decide(two, "ask", 1, 18).approvalId()).hasValue(18);
      assertThat(decide(two, "ask", 2, 19).reason()).isEqualTo(Reason.PASSED);
      assertThat(decide(two, "ask", 3, 21).reason()).isEqualTo(Reason.APPROVAL_DENIED);
      assertThat(decide(two, "ask", 4, 23).reason()).isEqualTo(Reason.TIER_CONFIRM);
      CompletableFuture<Approval> answered =
          two.approvals().whenAnswered(two.approvals().get(18), Duration.ofDays(1));
      one.approvals().cancel(AGENT, 18);
      assertThat(answered).succeedsWithin(Duration.ofMinutes(1));
      one.setZone(ZoneId.of("Pacific/Kiritimati"), "ada");
      one.report(AGENT, Report.of(27, Report.Outcome.NOT_ATTEMPTED));
      one.report(AGENT, Report.of(28, Report.Outcome.TIMEOUT));
      one.forceRelease(28, "ada");
    }
    try (Decider behind = node(NOON.minus(Duration.ofDays(2))).postgres(source)) {
      assertThat(decide(behind, "pay", 100, 0).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
      assertThat(verifier.verify(behind.ledger()).fault()).isEmpty();
      assertThatThrownBy(() -> server.sql("DELETE FROM boundpermit_approval_event"))
          .hasMessageContaining("append-only");
      server.sql("UPDATE boundpermit_counter SET total = '0' WHERE name = 'wire.eur_day'");
      assertThat(verifier.verify(behind.ledger()).fault().orElseThrow()).contains("wire.eur_day");
    }
  }
}
