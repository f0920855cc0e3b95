package dev.boundpermit.decider.internal.store;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.decider.ActionExecutor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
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
      DeciderFixture.POLICIES.replace("eur_month: 150", "eur_month: 250");
  private static final Duration YEARS = Duration.ofDays(36_500);

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(POLICIES);
  private final Decider decider = fixture.decider;
  private final Instant start = fixture.now;

  @AfterEach
  void theTablesAgreeWithTheLedger() {
    fixture.assertConsistent();
  }

  private void ratify(String policies) {
    decider.versions().ratify(PolicySet.parse(policies), "ada");
  }

  @Test
  void whatHasExpiredStaysExpiredOnEveryNode() {
    ratify(DeciderFixture.NEEDING_APPROVAL);
    List<Long> ids = IntStream.range(0, 20).mapToObj(i -> fixture.pay(i).id()).toList();
    decider.approvals().grant(ids.get(19), "ada");
    fixture.now = start.plusSeconds(3600);
    decider.setKillSwitch(false, "ada");
    fixture.now = start.plusSeconds(60);
    try (Decider restarted = fixture.node().sqlite(fixture.file())) {
      assertThat(restarted.approvals().pending()).isEmpty();
      ids.forEach(id -> refuses(CONFLICT, "expired", () -> restarted.approvals().grant(id, "ada")));
    }
    assertThat(fixture.decide(fixture.request(19).approval(ids.get(19))).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void soDoesWhatOnlyAReadSawExpire() {
    ratify(DeciderFixture.NEEDING_APPROVAL);
    long id = fixture.pay(1).id();
    fixture.now = start.plusSeconds(3600);
    assertThat(decider.approvals().pending()).isEmpty();
    fixture.now = start;
    refuses(CONFLICT, "expired", () -> decider.approvals().grant(id, "ada"));
    decider.approvals().grant(fixture.pay(1).id(), "ada");
  }

  @Test
  void aSmallStepEndsNoProposal() {
    ratify(DeciderFixture.NEEDING_APPROVAL);
    long id = fixture.pay(1).id();
    fixture.now = start.minusSeconds(600);
    assertThat(decider.approvals().approve(id, "ada").kind()).isEqualTo(Decision.Kind.PERMITTED);
  }

  @ParameterizedTest
  @CsvSource({
    "2027-03-11T00:00:00.100Z, 2027-03-10T23:59:59.900Z",
    "2027-03-11T12:00:00Z, 2027-03-10T12:00:00Z",
    "2027-04-20T12:00:00Z, 2027-03-12T12:00:00Z"
  })
  void anEarlierDaysCapIsNotSpent(Instant later, Instant earlier) {
    fixture.now = later;
    fixture.pay(60);
    fixture.now = earlier;
    assertThat(fixture.pay(41).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    Decision rest = fixture.pay(40);
    assertThat(rest.reason()).isEqualTo(Reason.PASSED);
    fixture.now = later.plusSeconds(1);
    assertThat(fixture.pay(1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    decider.release(rest.id(), "ada");
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("60");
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
      fixture.now = Instant.parse("2027-04-0" + day + "T12:00:00Z");
      fixture.pay(80);
    }
    fixture.now = Instant.parse("2027-03-31T12:00:00Z");
    assertThat(fixture.pay(11).budget().orElseThrow().name()).isEqualTo("pay.eur_month");
  }

  @Test
  void anOverdueReportStaysOverdue() {
    UUID id = UUID.randomUUID();
    Decision silent = fixture.decide(fixture.request(40).id(id));
    fixture.now = start.plusSeconds(3600);
    assertThat(decider.pendingIntents()).isZero();
    fixture.now = start;
    refuses(NOT_FOUND, "no pending", () -> fixture.report(silent, Report.Outcome.NOT_ATTEMPTED));
    assertThat(fixture.decide(fixture.request(40).id(id)).kind()).isEqualTo(Decision.Kind.UNKNOWN);
  }

  @Test
  void theTimeToUndoDoesNotComeBack() {
    ratify(POLICIES.replace("tier: 2", "tier: 1"));
    ActionExecutor executor =
        ActionExecutor.of(decider, Duration.ofMinutes(1))
            .with("pay", request -> Map.of())
            .with("undo", request -> Map.of());
    long id = executor.execute(DeciderFixture.AGENT, fixture.request(1).build()).id();
    fixture.now = start.plusSeconds(900);
    refuses(CONFLICT, "ended", () -> executor.undo(DeciderFixture.AGENT, id));
    fixture.now = start;
    refuses(CONFLICT, "ended", () -> executor.undo(DeciderFixture.AGENT, id));
    long afterwards = executor.execute(DeciderFixture.AGENT, fixture.request(1).build()).id();
    refuses(CONFLICT, "ended", () -> executor.undo(DeciderFixture.AGENT, id));
    assertThat(executor.undo(DeciderFixture.AGENT, afterwards).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void oneReadingFarAheadStopsNothingForGood() {
    ratify(
        DeciderFixture.with(DeciderFixture.STATUS_CHECKED)
            .replace("eur_month: 150", "eur_month: 250"));
    fixture.now = start.plus(YEARS);
    fixture.pay(10);
    for (int day = 0; day < 3; day++) {
      fixture.now = start.plus(Duration.ofDays(day));
      assertThat(
              CompactJws.parse(fixture.pay(80).permit().orElseThrow(), JsonLimits.DEFAULT).claims())
          .containsEntry("iat", BigInteger.valueOf(fixture.now.getEpochSecond()));
    }
  }

  @Test
  void itLeavesNoProposalOpenForYearsAndEndsNoDryRun() {
    ratify(
        DeciderFixture.with("dry_run_until: " + start.plus(Duration.ofDays(1)))
            .replace("tier: 2", "tier: 3"));
    fixture.now = start.plus(YEARS);
    long ahead = fixture.pay(1).id();
    fixture.now = start;
    refuses(CONFLICT, "expired", () -> decider.approvals().grant(ahead, "ada"));
    assertThat(decider.approvals().approve(fixture.pay(1).id(), "ada").kind())
        .isEqualTo(Decision.Kind.DRY_RUN);
  }

  @Test
  void itNeitherForgetsARevocationNorSparesAPermit() {
    ratify(DeciderFixture.with(DeciderFixture.STATUS_CHECKED));
    long revoked = fixture.pay(1).id();
    decider.forceRelease(revoked, "ada");
    long live = fixture.pay(1).id();
    fixture.now = start.plus(YEARS);
    fixture.pay(1);
    decider.setKillSwitch(true, "ada");
    fixture.now = start;
    assertThat(List.of(revoked, live))
        .allMatch(
            id ->
                DeciderFixture.storeOf(decider)
                    .read(transaction -> new RevocationTable(transaction).isRevoked(id)));
  }
}
