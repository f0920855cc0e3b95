package dev.boundpermit.decider.internal.store;

import static dev.boundpermit.decider.DeciderFixture.AGENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The code of format version 2 wrote the sample's 28 rows, up to the tests' usual time. Besides the
 * approvals below it has open intents (12, and 27 with a permit), an overdue one, a release, a step
 * of the clock, a second version, and a zone that was moved and moved back.
 */
class SecondFormatMigrationTest {
  private static final Map<Long, State> APPROVALS =
      Map.of(
          2L,
          State.EXPIRED,
          15L,
          State.PENDING,
          17L,
          State.GRANTED,
          19L,
          State.DENIED,
          21L,
          State.USED,
          25L,
          State.CANCELLED);

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  @AutoClose private Decider old;

  @BeforeEach
  void open() throws IOException {
    old =
        fixture
            .node()
            .sqlite(
                Files.copy(
                    Path.of("src/test/resources/decider-2.db"), fixture.folder.resolve("old.db")));
  }

  private int formatVersion() {
    return DeciderFixture.storeOf(old).read(transaction -> transaction.formatVersion());
  }

  private static ActionRequest.Builder request(String type, int amount) {
    return ActionRequest.builder(type).params(Map.of("amount", amount));
  }

  private Decision resume(int amount, long approval) {
    return old.decide(AGENT, request("ask", amount).approval(approval).build());
  }

  private void assertWhole() throws IOException {
    APPROVALS.forEach((id, state) -> assertThat(old.approvals().get(id).state()).isEqualTo(state));
    assertThat(old.approvals().pending()).extracting(Approval::id).containsExactly(15L);
    assertThat(old.approvals().get(17).answers().get(0).comment()).contains("Agreed by phone.");
    assertThat(old.pendingIntents()).isEqualTo(2);
    assertThat(old.budgets().all().budgets())
        .extracting(budget -> budget.name() + ' ' + budget.consumed())
        .containsExactly("pay.eur_day 54", "pay.eur_month 54", "pay.rate 4", "wire.eur_day 47");
    assertVerifies();
  }

  private void assertVerifies() throws IOException {
    LedgerVerifier verifier = LedgerVerifier.of(List.of());
    Path export = fixture.folder.resolve("ledger.jsonl");
    long rows = old.ledger().export(export);
    for (LedgerReport report : List.of(verifier.verify(export), verifier.verify(old.ledger()))) {
      assertThat(report.fault()).isEmpty();
      assertThat(report.rows(Assurance.SELF_CONSISTENT)).isEqualTo(rows);
    }
  }

  @Test
  void readingLeavesItAsItIsAndTheFirstWriteUpgradesIt() throws IOException {
    assertWhole();
    assertThat(old.principals().list()).isEmpty();
    assertThat(old.changeRequests()).isEmpty();
    assertThat(old.explain(AGENT, request("pay", 47).build()).reason())
        .isEqualTo(Reason.BUDGET_EXHAUSTED);
    old.settleOverdue();
    assertThat(formatVersion()).isEqualTo(2);

    old.setKillSwitch(false, "ada");
    assertThat(formatVersion()).isEqualTo(Migrations.LATEST);
    assertWhole();
  }

  @Test
  void itsApprovalsGoOnFromWhereTheyWere() throws IOException {
    assertThat(resume(1, 15).approvalId()).hasValue(15);
    assertThat(resume(2, 17).kind()).isEqualTo(Decision.Kind.PERMITTED);
    assertThat(resume(3, 19).detail()).isEqualTo("Not this one.");
    assertThat(resume(4, 21).kind()).isEqualTo(Decision.Kind.PROPOSED);
    assertThat(old.approvals().approve(15, "ada").kind()).isEqualTo(Decision.Kind.PERMITTED);
    assertVerifies();
  }

  @Test
  void andSoDoItsIntentsAndCounters() throws IOException {
    Decision repeat = old.decide(AGENT, request("wire", 47).id(new UUID(0, 2)).build());
    assertThat(repeat.kind()).isEqualTo(Decision.Kind.PENDING);
    assertThat(repeat.permit()).isPresent();
    old.report(AGENT, Report.of(12, Report.Outcome.NOT_ATTEMPTED));
    assertThat(old.decide(AGENT, request("pay", 70).build()).budget().orElseThrow().consumed())
        .isEqualByComparingTo("31");
    assertVerifies();
  }
}
