package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a program that shows the decider's state reads: past decisions, trials and held money. */
class LookingBackTest {
  private static final String NO_APPROVAL =
      RefundFixture.POLICIES.substring(0, RefundFixture.POLICIES.indexOf("    approval:"));

  private final RefundFixture team = new RefundFixture(NO_APPROVAL);
  private final Decider decider = team.decider;

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  private PastDecision past(Decision decision) {
    return decider.ledger().entry(decision.id()).flatMap(LedgerEntry::decision).orElseThrow();
  }

  private Reason replayed(Decision decision, String policies) {
    return decider
        .versions()
        .replay(past(decision), PolicySet.parse(policies))
        .orElseThrow()
        .reason();
  }

  private BigDecimal held() {
    return decider.budgets().withHeld(false, "").held().get(0).amount();
  }

  @Test
  void aPastDecisionHasTheCostOfTheRuleThatDecidedIt() {
    Decision decision = team.refund("a", "12.50");
    team.ratify("policies: []");

    assertThat(past(decision).cost()).contains(new Amount(new BigDecimal("12.50"), "USD"));
    assertThat(past(decision).caller()).isEqualTo("agent-1");
    assertThat(past(decision).answer().kind()).isEqualTo(Decision.Kind.PERMITTED);
    assertThat(past(team.refund("a", "12.50")).cost()).isEmpty();
  }

  @Test
  void aRequestThatWasCutIsNotReplayed() {
    PastDecision cut = past(team.refund("a".repeat(20_000), -1));

    assertThat(cut.request()).isEmpty();
    assertThat(cut.actionDigest()).isEmpty();
    assertThat(decider.versions().replay(cut, decider.versions().current())).isEmpty();
  }

  @Test
  void theEntriesSayHowEachActionEnded() {
    long succeeded = team.refund("a", 1).id();
    long unknown = team.refund("b", 1).id();
    long lost = team.refund("c", 1).id();
    decider.report(team.agent, Report.of(succeeded, Report.Outcome.SUCCESS));
    decider.report(team.agent, Report.of(unknown, Report.Outcome.TIMEOUT));
    team.advance(Duration.ofHours(2));
    decider.release(lost, RefundFixture.OPERATOR, false);

    assertThat(decider.ledger().entriesAfter(lost))
        .extracting(entry -> entry.about() + " " + entry.ending().orElseThrow())
        .containsExactly(
            succeeded + " SUCCEEDED",
            unknown + " UNKNOWN",
            lost + " UNREPORTED",
            lost + " RELEASED",
            lost + " FAILED");
    assertThat(decider.ledger().entriesAfter(decider.ledger().size())).isEmpty();
  }

  @Test
  void everyDecisionReplaysToItsOwnReason() {
    team.ratify(RefundFixture.POLICIES);
    Random random = new Random(19);
    List<Decision> decisions = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      Decision decision =
          team.refund("c" + random.nextInt(9), List.of(0, 150, 2500, 6000).get(random.nextInt(4)));
      decisions.add(decision);
      if (decision.kind() == Decision.Kind.PROPOSED) {
        decider.approvals().grant(decision.id(), team.finance1, "");
        decisions.add(team.resume(decision));
      }
      team.advance(Duration.ofHours(1));
    }

    assertThat(decisions)
        .extracting(Decision::reason)
        .contains(Reason.PASSED, Reason.BOUNDS, Reason.BUDGET_EXHAUSTED);
    assertThat(decisions)
        .allSatisfy(
            one -> assertThat(replayed(one, RefundFixture.POLICIES)).isEqualTo(one.reason()));
  }

  @Test
  void aReplayCountsWhatHadBeenSpentThen() {
    team.refund("a", 6000);
    Decision permitted = team.refund("b", 4000);
    Decision denied = team.refund("c", 1);
    team.advance(Duration.ofDays(3));

    assertThat(replayed(permitted, NO_APPROVAL)).isEqualTo(Reason.PASSED);
    assertThat(replayed(permitted, NO_APPROVAL.replace("10000.00", "9999.99")))
        .isEqualTo(Reason.BUDGET_EXHAUSTED);
    assertThat(replayed(denied, NO_APPROVAL.replace("10000.00", "10000.99")))
        .isEqualTo(Reason.BUDGET_EXHAUSTED);
    assertThat(replayed(denied, NO_APPROVAL.replace("10000.00", "10001"))).isEqualTo(Reason.PASSED);
  }

  @Test
  void aTrialCountsTodaysSpendingAndRecordsNothing() {
    team.refund("a", 6000);
    long rows = decider.ledger().size();
    ActionRequest request = RefundFixture.request("b", 5000, "USD").build();

    assertThat(
            decider.versions().tryOut(decider.versions().current(), team.agent, request).reason())
        .isEqualTo(Reason.BUDGET_EXHAUSTED);
    assertThat(
            decider
                .versions()
                .tryOut(
                    PolicySet.parse(NO_APPROVAL.replace("10000.00", "11000")), team.agent, request)
                .reason())
        .isEqualTo(Reason.PASSED);
    assertThat(decider.ledger().size()).isEqualTo(rows);
  }

  @Test
  void moneyIsHeldUntilItsReportAndOnlyInItsOwnDay() {
    team.advance(Duration.ofHours(11).plusMinutes(50));
    team.refund("a", 1);
    team.advance(Duration.ofMinutes(20));
    Decision reported = team.refund("b", 20);
    team.refund("c", 300);
    assertThat(held()).isEqualByComparingTo("320");

    decider.report(team.agent, Report.of(reported.id(), Report.Outcome.SUCCESS));
    assertThat(held()).isEqualByComparingTo("300");
    assertThat(decider.budgets().withHeld(true, "").held()).hasSize(4);
    team.advance(Duration.ofHours(1));
    assertThat(held()).isZero();
  }

  @Test
  void moneyStaysHeldWhenAnotherZoneMovesItsDay() {
    team.refund("a", 300);

    decider.setZone(ZoneId.of("Pacific/Auckland"), RefundFixture.OPERATOR);

    assertThat(held()).isEqualByComparingTo("300");
  }

  @Test
  void aProposalShowsWhatItWouldTake() {
    team.ratify(RefundFixture.POLICIES);
    team.refund("a", 100);
    Approval proposal = decider.approvals().get(team.refund("a", 300).id());

    assertThat(decider.budgets().takenBy(proposal))
        .extracting(
            share ->
                share.budget().consumed()
                    + " + "
                    + share.amount()
                    + ' '
                    + share.budget().dimension())
        .containsExactly("100 + 300 USD", "1 + 1 calls");
    assertThat(decider.approvals().countPending(9)).isEqualTo(1);
  }
}
