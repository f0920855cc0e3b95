package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A database in an earlier format, under policies that it could not have had. In each sample the
 * caller agent-7 has spent 54 of the day's 100 euros, and has one approval that is pending and one
 * that a typed name has granted.
 */
@NeedsServers
class DeciderUpgradeTest {
  private static final Caller AGENT = Caller.named("agent-7");
  private static final Actor OPERATOR = Actor.named("operator");
  private static final PolicySet NEW_SETTINGS =
      PolicySet.parse(
          """
          policies:
            - action_type: pay
              tier: 2
              dry_run: false
              no_undo: a payment is final
              cost_param: amount
              bounds: {required: [amount]}
              caps: {daily_rate: 60, eur_day: 100, eur_month: 1000}
              limits: [{name: agent, per: [caller], window: 24h, amount: {EUR: 30}}]
            - action_type: ask
              tier: 3
              dry_run: false
              bounds: {strict_params: false}
              approval: [{from: finance}]
          """);

  private final Decider.Builder node =
      Decider.builder()
          .key(SigningKey.generate())
          .clock(Clock.fixed(Instant.parse("2027-03-10T12:00:00Z"), ZoneOffset.UTC));

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({"decider-1-every-state.db, 18, 19", "decider-2.db, 15, 17"})
  void onSqlite(String sample, long pending, long granted) throws IOException {
    Path file =
        Files.copy(
            Path.of("../../permit-decider/src/test/resources", sample), folder.resolve(sample));
    try (Decider decider = node.sqlite(file)) {
      goesOnUnderNewSettings(decider, pending, granted);
    }
  }

  @ParameterizedTest
  @CsvSource({"decider-1-postgresql.sql, 18, 19", "decider-2-postgresql.sql, 15, 17"})
  void onPostgres(String sample, long pending, long granted) throws IOException, SQLException {
    try (PostgresServer server = PostgresServer.started()) {
      server.sql(Files.readString(Path.of("src/test/resources", sample)));
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(server.url());
      try (Decider decider = node.postgres(source)) {
        goesOnUnderNewSettings(decider, pending, granted);
      }
    }
  }

  private void goesOnUnderNewSettings(Decider decider, long pending, long granted)
      throws IOException {
    assertThat(used(decider)).contains("pay.eur_day 54", "wire.eur_day 47");
    assertThat(decider.approvals().pending()).extracting(Approval::id).containsExactly(pending);
    assertThat(decider.approvals().get(granted).state()).isEqualTo(Approval.State.GRANTED);
    assertVerifies(decider);

    decider.versions().ratify(NEW_SETTINGS, OPERATOR);

    assertThat(decide(decider, AGENT, "pay", 30, 0).reason()).isEqualTo(Reason.PASSED);
    assertThat(decide(decider, AGENT, "pay", 1, 0).budget().orElseThrow().name())
        .isEqualTo("pay.agent");
    Caller other = Caller.named("agent-8");
    assertThat(decide(decider, other, "pay", 17, 0).budget().orElseThrow().name())
        .isEqualTo("pay.eur_day");
    assertThat(decide(decider, other, "pay", 16, 0).reason()).isEqualTo(Reason.PASSED);
    assertThat(used(decider)).contains("pay.eur_day 100", "pay.agent 30", "pay.agent 16");

    Actor controller = add(decider, "controller", Role.APPROVE).actor();
    assertThat(decider.approvals().grant(pending, controller, ""))
        .isEqualTo(Approval.State.GRANTED);
    assertThat(decide(decider, AGENT, "ask", 1, pending).reason()).isEqualTo(Reason.PASSED);
    assertThat(decider.approvals().get(pending).state()).isEqualTo(Approval.State.USED);

    // A typed name is not in finance. The caller keeps its approval when it becomes a principal.
    Caller principal = add(decider, "agent-7", Role.DECIDE).caller();
    assertThat(decide(decider, principal, "ask", 2, granted).approvalId()).hasValue(granted);
    assertThat(decider.approvals().approve(granted, controller, "").reason())
        .isEqualTo(Reason.PASSED);
    assertVerifies(decider);
  }

  private static Principal add(Decider decider, String name, Role role) {
    String key =
        decider
            .principals()
            .add(name, Principal.Settings.of(role).inGroups(List.of("finance")), OPERATOR);
    return decider.principals().authenticate(key).orElseThrow();
  }

  private static Decision decide(
      Decider decider, Caller caller, String type, int amount, long approval) {
    return decider.decide(
        caller,
        ActionRequest.builder(type).params(Map.of("amount", amount)).approval(approval).build());
  }

  private static List<String> used(Decider decider) {
    return decider.budgets().all().budgets().stream()
        .map(budget -> budget.name() + ' ' + budget.consumed())
        .toList();
  }

  private void assertVerifies(Decider decider) throws IOException {
    LedgerVerifier verifier = LedgerVerifier.of(List.of());
    Path export = folder.resolve("ledger.jsonl");
    decider.ledger().export(export);
    assertThat(verifier.verify(decider.ledger()).fault()).isEmpty();
    assertThat(verifier.verify(export).fault()).isEmpty();
  }
}
