package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Divergence;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecideOperationTest {
  @AutoClose private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.POLICIES);
  private final Decider decider = fixture.decider;

  @Test
  void aRepeatSpendsNothingAndIsNeverPermitted() {
    UUID id = UUID.randomUUID();
    Decision first = fixture.decide(fixture.request(40).id(id));
    Decision again = fixture.decide(fixture.request(new BigDecimal("40.0")).id(id));
    assertThat(List.of(first.kind(), again.kind()))
        .containsExactly(Decision.Kind.PERMITTED, Decision.Kind.PENDING);
    assertThat(again.reference()).isPresent().isEqualTo(first.reference());
    fixture.report(first, Report.Outcome.TIMEOUT);
    assertThat(fixture.decide(fixture.request(40).id(id)).kind()).isEqualTo(Decision.Kind.FAILED);
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("40");
    refuses(CONFLICT, "another action", () -> fixture.decide(fixture.request(41).id(id)));
    refuses(
        CONFLICT,
        "another caller",
        () -> decider.decide(Caller.named("other"), fixture.request(40).id(id).build()));
  }

  @Test
  void aRepeatOfWhatWasNeverReportedIsUnknown() {
    ActionRequest.Builder request = fixture.request(40).id(UUID.randomUUID());
    fixture.decide(request);
    fixture.now = fixture.now.plusSeconds(3600);
    assertThat(fixture.decide(request).kind()).isEqualTo(Decision.Kind.UNKNOWN);
  }

  @Test
  void movingTheZoneBackCountsNothingTwiceAndAReleaseFollowsTheMoney() {
    ZoneId tomorrow = ZoneId.of("Pacific/Kiritimati");
    Decision released = fixture.pay(30);
    fixture.pay(20);
    decider.setZone(tomorrow, "admin");
    fixture.report(released, Report.Outcome.NOT_ATTEMPTED);
    assertThat(fixture.pay(90).budget().orElseThrow().consumed()).isEqualByComparingTo("20");
    fixture.pay(5);
    decider.setZone(ZoneId.of("UTC"), "admin");
    assertThat(fixture.pay(90).budget().orElseThrow().consumed()).isEqualByComparingTo("25");
    fixture.now = fixture.now.plusSeconds(86_400);
    assertThat(fixture.pay(90).reason()).isEqualTo(Reason.PASSED);
    fixture.assertConsistent();
  }

  @Test
  void aDenialStaysOneWhenItsCauseHasGone() {
    UUID id = UUID.randomUUID();
    decider.setKillSwitch(true, "admin");
    fixture.decide(fixture.request(1).id(id));
    decider.setKillSwitch(false, "admin");
    assertThat(fixture.decide(fixture.request(1).id(id)).reason()).isEqualTo(Reason.KILL_SWITCH);
  }

  @ParameterizedTest
  @CsvSource({
    "SUCCESS,false,40",
    "SUCCESS,true,40",
    "TIMEOUT,true,40",
    "FAILURE,false,40",
    "FAILURE,true,0",
    "NOT_ATTEMPTED,false,0"
  })
  void onlyAReportOfNoEffectReleasesMoneyAndTheCallStaysCounted(
      Report.Outcome outcome, boolean noEffect, String left) {
    Report report = Report.of(fixture.pay("40").id(), outcome);
    refuses(NOT_FOUND, "no pending intent", () -> decider.report(Caller.named("other"), report));
    decider.report(DeciderFixture.AGENT, noEffect ? report.withNoEffect() : report);
    assertThat(fixture.spent("pay.eur_month")).isEqualByComparingTo(left);
    assertThat(fixture.spent("pay.rate")).isEqualByComparingTo("1");
    assertThat(fixture.kinds().contains("reservation_released")).isEqualTo(left.equals("0"));
    refuses(NOT_FOUND, "no pending intent", () -> decider.report(DeciderFixture.AGENT, report));
  }

  @Test
  void aMissingReportCountsAsSpentUntilAnAdminReleasesIt() {
    Decision silent = fixture.pay(40);
    fixture.now = fixture.now.plusSeconds(3599);
    assertThat(decider.pendingIntents()).isOne();
    fixture.now = fixture.now.plusSeconds(1);
    assertThat(decider.pendingIntents()).isZero();
    refuses(
        NOT_FOUND, "no pending intent", () -> fixture.report(silent, Report.Outcome.NOT_ATTEMPTED));
    decider.settleOverdue();
    assertThat(fixture.kinds()).containsOnlyOnce("reservation_settled");
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("40");
    decider.release(silent.id(), "admin");
    refuses(CONFLICT, "already", () -> decider.release(silent.id(), "admin"));
    assertThat(fixture.spent("pay.eur_day")).isZero();
  }

  @Test
  void aSuccessIsNotReleased() {
    Decision done = fixture.report(fixture.pay(40), Report.Outcome.SUCCESS);
    refuses(CONFLICT, "success", () -> decider.release(done.id(), "admin"));
    refuses(NOT_FOUND, "no intent", () -> decider.release(1, "admin"));
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2027-03-27T23:00:00Z, 2027-03-28T22:00:00Z",
    "Europe/Berlin, 2027-10-23T22:00:00Z, 2027-10-24T22:00:00Z",
    "America/New_York, 2027-11-07T04:00:00Z, 2027-11-08T05:00:00Z",
    "America/Santiago, 2026-09-05T04:00:00Z, 2026-09-06T04:00:00Z"
  })
  void aDayIsTheZonesHoweverLongItIs(String zone, Instant start, Instant next) {
    decider.setZone(ZoneId.of(zone), "admin");
    fixture.now = start;
    fixture.pay(60);
    fixture.now = next.minusMillis(1);
    assertThat(fixture.pay(60).budget().orElseThrow().resetsAt()).isEqualTo(next);
    fixture.now = next;
    assertThat(fixture.pay(60).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aMonthThatEndsWithTheChangeOfClocksTurnsOverAtItsMidnight() {
    decider.setZone(ZoneId.of("Europe/Berlin"), "admin");
    fixture.now = Instant.parse("2027-09-30T22:00:00Z");
    fixture.pay(90);
    fixture.now = Instant.parse("2027-10-31T22:59:59Z");
    Decision late = fixture.pay(1);
    assertThat(fixture.pay(90).budget().orElseThrow().toJson())
        .contains("pay.eur_month", "\"remaining\":\"59\"", "2027-10-31T23:00:00Z");
    fixture.now = fixture.now.plusSeconds(1);
    assertThat(fixture.pay(90).reason()).isEqualTo(Reason.PASSED);
    fixture.report(late, Report.Outcome.NOT_ATTEMPTED);
    assertThat(fixture.pay(11).budget().orElseThrow().consumed()).isEqualByComparingTo("90");
  }

  @Test
  void anApprovalIsForOneActionOneCallerAndOneHour() {
    decider
        .versions()
        .ratify(PolicySet.parse(DeciderFixture.POLICIES.replace("tier: 2", "tier: 3")), "admin");
    long id = fixture.pay(40).id();
    assertThat(fixture.decide(fixture.request(40).approval(id)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    refuses(CONFLICT, "cannot approve", () -> decider.approvals().grant(id, "agent-7"));
    decider.approvals().grant(id, "admin");
    assertThat(fixture.decide(fixture.request(41).approval(id)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    assertThat(
            decider.decide(Caller.named("other"), fixture.request(40).approval(id).build()).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    assertThat(fixture.decide(fixture.request(40).approval(id)).kind())
        .isEqualTo(Decision.Kind.PERMITTED);
    long second = fixture.decide(fixture.request(40).approval(id)).id();
    assertThat(decider.approvals().pending())
        .hasSize(3)
        .first()
        .extracting(Approval::id)
        .isEqualTo(second);
    decider.approvals().grant(second, "admin");
    fixture.now = fixture.now.plusSeconds(3600);
    assertThat(decider.approvals().pending()).isEmpty();
    assertThat(fixture.decide(fixture.request(40).approval(second)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void afterApproveItIsTheProposerWhoReports() {
    decider
        .versions()
        .ratify(PolicySet.parse(DeciderFixture.POLICIES.replace("tier: 2", "tier: 3")), "admin");
    Decision approved = decider.approvals().approve(fixture.pay(40).id(), "admin");
    refuses(
        NOT_FOUND,
        "no pending",
        () ->
            decider.report(
                Caller.named("admin"), Report.of(approved.id(), Report.Outcome.SUCCESS)));
    assertThat(fixture.report(approved, Report.Outcome.SUCCESS).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void aDryRunEndsAtItsTime() {
    decider
        .versions()
        .ratify(
            PolicySet.parse(DeciderFixture.with("dry_run_until: " + fixture.now.plusSeconds(1))),
            "admin");
    assertThat(fixture.pay(1).reference()).isEmpty();
    fixture.now = fixture.now.plusSeconds(1);
    assertThat(fixture.pay(1).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void anotherZoneIsNotTakenInPassingAndReopensNoCap() {
    ZoneId tomorrow = ZoneId.of("Pacific/Kiritimati");
    fixture.pay(60);
    refuses(
        CONFLICT,
        "zone is UTC",
        () -> fixture.node().zone(tomorrow).sqlite(fixture.file()).close());
    decider.setZone(tomorrow, "admin");
    assertThat(fixture.pay(60).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    fixture.now = Instant.parse("2027-03-11T10:00:00Z");
    assertThat(fixture.pay(60).reason()).isEqualTo(Reason.PASSED);
    List<Divergence> found = new ArrayList<>();
    decider.versions().rehearse(decider.versions().current(), found::add);
    assertThat(found).isEmpty();
  }

  @Test
  void aZoneWhereItIsStillYesterdayCountsBothDays() {
    fixture.now = Instant.parse("2027-03-10T23:50:00Z");
    Decision yesterday = fixture.pay(60);
    fixture.now = Instant.parse("2027-03-11T00:10:00Z");
    fixture.pay(60);
    decider.setZone(ZoneId.of("America/New_York"), "admin");
    assertThat(fixture.pay(20).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    fixture.report(yesterday, Report.Outcome.NOT_ATTEMPTED);
    assertThat(fixture.pay(41).budget().orElseThrow().consumed()).isEqualByComparingTo("60");
    assertThat(fixture.pay(40).reason()).isEqualTo(Reason.PASSED);
  }
}
