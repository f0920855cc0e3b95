package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.Office.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockStepTest {
  private static final String POLICIES =
      Office.POLICIES.replace("eur_month: 150", "eur_month: 250");
  private static final Duration YEARS = Duration.ofDays(36_500);

  @AutoClose private final Office office = new Office(POLICIES);
  private final Decider decider = office.decider;
  private final Instant start = office.now;

  @AfterEach
  void theLedgerBearsItOut() {
    office.assertConsistent();
  }

  private void ratify(String policies) {
    decider.versions().ratify(PolicySet.parse(policies), "ada");
  }

  @Test
  void whatHasExpiredStaysExpiredOnEveryNode() {
    ratify(Office.NEEDING_APPROVAL);
    List<Long> ids = IntStream.range(0, 20).mapToObj(i -> office.pay(i).id()).toList();
    decider.approvals().grant(ids.get(19), "ada");
    office.now = start.plusSeconds(3600);
    decider.setKillSwitch(false, "ada");
    office.now = start.plusSeconds(60);
    try (Decider restarted = office.node().sqlite(office.file())) {
      assertThat(restarted.approvals().pending()).isEmpty();
      ids.forEach(id -> refuses(CONFLICT, "expired", () -> restarted.approvals().grant(id, "ada")));
    }
    assertThat(office.decide(office.request(19).approval(ids.get(19))).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void soDoesWhatOnlyAReadSawExpire() {
    ratify(Office.NEEDING_APPROVAL);
    long id = office.pay(1).id();
    office.now = start.plusSeconds(3600);
    assertThat(decider.approvals().pending()).isEmpty();
    office.now = start;
    refuses(CONFLICT, "expired", () -> decider.approvals().grant(id, "ada"));
    decider.approvals().grant(office.pay(1).id(), "ada");
  }

  @Test
  void aSmallStepEndsNoProposal() {
    ratify(Office.NEEDING_APPROVAL);
    long id = office.pay(1).id();
    office.now = start.minusSeconds(600);
    assertThat(decider.approvals().approve(id, "ada").kind()).isEqualTo(Decision.Kind.PERMITTED);
  }

  @ParameterizedTest
  @CsvSource({
    "2027-03-11T00:00:00.100Z, 2027-03-10T23:59:59.900Z",
    "2027-03-11T12:00:00Z, 2027-03-10T12:00:00Z",
    "2027-04-20T12:00:00Z, 2027-03-12T12:00:00Z"
  })
  void anEarlierDaysCapIsNotSpent(Instant later, Instant earlier) {
    office.now = later;
    office.pay(60);
    office.now = earlier;
    assertThat(office.pay(41).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    Decision rest = office.pay(40);
    assertThat(rest.reason()).isEqualTo(Reason.PASSED);
    office.now = later.plusSeconds(1);
    assertThat(office.pay(1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    decider.release(rest.id(), "ada");
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("60");
    assertThat(
            decider
                .versions()
                .rehearse(
                    decider.versions().current(),
                    one -> {
                      throw new AssertionError(one.actual());
                    }))
        .isEqualTo(4);
  }

  @Test
  void norIsAnEarlierMonths() {
    for (int day = 1; day <= 3; day++) {
      office.now = Instant.parse("2027-04-0" + day + "T12:00:00Z");
      office.pay(80);
    }
    office.now = Instant.parse("2027-03-31T12:00:00Z");
    assertThat(office.pay(11).budget().orElseThrow().name()).isEqualTo("pay.eur_month");
  }

  @Test
  void anOverdueReportStaysOverdue() {
    UUID id = UUID.randomUUID();
    Decision silent = office.decide(office.request(40).id(id));
    office.now = start.plusSeconds(3600);
    assertThat(decider.pendingIntents()).isZero();
    office.now = start;
    refuses(NOT_FOUND, "no pending", () -> office.report(silent, Report.Outcome.NOT_ATTEMPTED));
    assertThat(office.decide(office.request(40).id(id)).kind()).isEqualTo(Decision.Kind.UNKNOWN);
  }

  @Test
  void theTimeToUndoDoesNotComeBack() {
    ratify(POLICIES.replace("tier: 2", "tier: 1"));
    ActionExecutor executor =
        ActionExecutor.of(decider, Duration.ofMinutes(1))
            .with("pay", request -> Map.of())
            .with("undo", request -> Map.of());
    long id = executor.execute(Office.AGENT, office.request(1).build()).id();
    office.now = start.plusSeconds(900);
    refuses(CONFLICT, "ended", () -> executor.undo(Office.AGENT, id));
    office.now = start;
    refuses(CONFLICT, "ended", () -> executor.undo(Office.AGENT, id));
    long afterwards = executor.execute(Office.AGENT, office.request(1).build()).id();
    refuses(CONFLICT, "ended", () -> executor.undo(Office.AGENT, id));
    assertThat(executor.undo(Office.AGENT, afterwards).kind()).isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void oneReadingFarAheadStopsNothingForGood() {
    ratify(Office.with(Office.STATUS_CHECKED).replace("eur_month: 150", "eur_month: 250"));
    office.now = start.plus(YEARS);
    office.pay(10);
    for (int day = 0; day < 3; day++) {
      office.now = start.plus(Duration.ofDays(day));
      assertThat(
              CompactJws.parse(office.pay(80).permit().orElseThrow(), JsonLimits.DEFAULT).claims())
          .containsEntry("iat", BigInteger.valueOf(office.now.getEpochSecond()));
    }
  }

  @Test
  void itLeavesNoProposalOpenForYearsAndEndsNoDryRun() {
    ratify(
        Office.with("dry_run_until: " + start.plus(Duration.ofDays(1)))
            .replace("tier: 2", "tier: 3"));
    office.now = start.plus(YEARS);
    long ahead = office.pay(1).id();
    office.now = start;
    refuses(CONFLICT, "expired", () -> decider.approvals().grant(ahead, "ada"));
    assertThat(decider.approvals().approve(office.pay(1).id(), "ada").kind())
        .isEqualTo(Decision.Kind.DRY_RUN);
  }

  @Test
  void itNeitherForgetsARevocationNorSparesAPermit() {
    ratify(Office.with(Office.STATUS_CHECKED));
    long revoked = office.pay(1).id();
    decider.forceRelease(revoked, "ada");
    long live = office.pay(1).id();
    office.now = start.plus(YEARS);
    office.pay(1);
    decider.setKillSwitch(true, "ada");
    office.now = start;
    assertThat(List.of(revoked, live))
        .allMatch(id -> decider.books.read(book -> new Revocations(book).isRevoked(id)));
  }
}
