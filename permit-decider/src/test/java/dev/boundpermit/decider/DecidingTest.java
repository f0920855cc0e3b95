package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderException.Kind.NOT_FOUND;
import static dev.boundpermit.decider.Office.refuses;
import static org.assertj.core.api.Assertions.assertThat;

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

class DecidingTest {
  @AutoClose private final Office office = new Office(Office.POLICIES);
  private final Decider decider = office.decider;

  @Test
  void aRepeatSpendsNothingAndIsNeverPermitted() {
    UUID id = UUID.randomUUID();
    Decision first = office.decide(office.request(40).id(id));
    Decision again = office.decide(office.request(new BigDecimal("40.0")).id(id));
    assertThat(List.of(first.kind(), again.kind()))
        .containsExactly(Decision.Kind.PERMITTED, Decision.Kind.PENDING);
    assertThat(again.reference()).isPresent().isEqualTo(first.reference());
    office.report(first, Report.Outcome.TIMEOUT);
    assertThat(office.decide(office.request(40).id(id)).kind()).isEqualTo(Decision.Kind.FAILED);
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("40");
    refuses(CONFLICT, "another action", () -> office.decide(office.request(41).id(id)));
    refuses(
        CONFLICT,
        "another caller",
        () -> decider.decide(Caller.named("other"), office.request(40).id(id).build()));
  }

  @Test
  void aRepeatOfWhatWasNeverReportedIsUnknown() {
    ActionRequest.Builder request = office.request(40).id(UUID.randomUUID());
    office.decide(request);
    office.now = office.now.plusSeconds(3600);
    assertThat(office.decide(request).kind()).isEqualTo(Decision.Kind.UNKNOWN);
  }

  @Test
  void movingTheZoneBackCountsNothingTwiceAndAReleaseFollowsTheMoney() {
    ZoneId tomorrow = ZoneId.of("Pacific/Kiritimati");
    Decision released = office.pay(30);
    office.pay(20);
    decider.setZone(tomorrow, "admin");
    office.report(released, Report.Outcome.NOT_ATTEMPTED);
    assertThat(office.pay(90).budget().orElseThrow().consumed()).isEqualByComparingTo("20");
    office.pay(5);
    decider.setZone(ZoneId.of("UTC"), "admin");
    assertThat(office.pay(90).budget().orElseThrow().consumed()).isEqualByComparingTo("25");
    office.now = office.now.plusSeconds(86_400);
    assertThat(office.pay(90).reason()).isEqualTo(Reason.PASSED);
    office.assertConsistent();
  }

  @Test
  void aDenialStaysOneWhenItsCauseHasGone() {
    UUID id = UUID.randomUUID();
    decider.setKillSwitch(true, "admin");
    office.decide(office.request(1).id(id));
    decider.setKillSwitch(false, "admin");
    assertThat(office.decide(office.request(1).id(id)).reason()).isEqualTo(Reason.KILL_SWITCH);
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
  void onlyAKnownNothingReleasesMoneyAndNeverTheCall(
      Report.Outcome outcome, boolean noEffect, String left) {
    Report report = Report.of(office.pay("40").id(), outcome);
    refuses(NOT_FOUND, "no pending intent", () -> decider.report(Caller.named("other"), report));
    decider.report(Office.AGENT, noEffect ? report.withNoEffect() : report);
    assertThat(office.spent("pay.eur_month")).isEqualByComparingTo(left);
    assertThat(office.spent("pay.rate")).isEqualByComparingTo("1");
    assertThat(office.kinds().contains("reservation_released")).isEqualTo(left.equals("0"));
    refuses(NOT_FOUND, "no pending intent", () -> decider.report(Office.AGENT, report));
  }

  @Test
  void silenceSettlesAndOnlyAnAdminThenReleases() {
    Decision silent = office.pay(40);
    office.now = office.now.plusSeconds(3599);
    assertThat(decider.pendingIntents()).isOne();
    office.now = office.now.plusSeconds(1);
    assertThat(decider.pendingIntents()).isZero();
    refuses(
        NOT_FOUND, "no pending intent", () -> office.report(silent, Report.Outcome.NOT_ATTEMPTED));
    decider.settleOverdue();
    assertThat(office.kinds()).containsOnlyOnce("reservation_settled");
    assertThat(office.spent("pay.eur_day")).isEqualByComparingTo("40");
    decider.release(silent.id(), "admin");
    refuses(CONFLICT, "already", () -> decider.release(silent.id(), "admin"));
    assertThat(office.spent("pay.eur_day")).isZero();
  }

  @Test
  void aSuccessIsNotReleased() {
    Decision done = office.report(office.pay(40), Report.Outcome.SUCCESS);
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
    office.now = start;
    office.pay(60);
    office.now = next.minusMillis(1);
    assertThat(office.pay(60).budget().orElseThrow().resetsAt()).isEqualTo(next);
    office.now = next;
    assertThat(office.pay(60).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aMonthThatEndsWithTheChangeOfClocksTurnsOverAtItsMidnight() {
    decider.setZone(ZoneId.of("Europe/Berlin"), "admin");
    office.now = Instant.parse("2027-09-30T22:00:00Z");
    office.pay(90);
    office.now = Instant.parse("2027-10-31T22:59:59Z");
    Decision late = office.pay(1);
    assertThat(office.pay(90).budget().orElseThrow().toJson())
        .contains("pay.eur_month", "\"remaining\":\"59\"", "2027-10-31T23:00:00Z");
    office.now = office.now.plusSeconds(1);
    assertThat(office.pay(90).reason()).isEqualTo(Reason.PASSED);
    office.report(late, Report.Outcome.NOT_ATTEMPTED);
    assertThat(office.pay(11).budget().orElseThrow().consumed()).isEqualByComparingTo("90");
  }

  @Test
  void anApprovalIsForOneActionOneCallerAndOneHour() {
    decider
        .versions()
        .ratify(PolicySet.parse(Office.POLICIES.replace("tier: 2", "tier: 3")), "admin");
    long id = office.pay(40).id();
    assertThat(office.decide(office.request(40).approval(id)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    refuses(CONFLICT, "cannot approve", () -> decider.approvals().grant(id, "agent-7"));
    decider.approvals().grant(id, "admin");
    assertThat(office.decide(office.request(41).approval(id)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    assertThat(
            decider.decide(Caller.named("other"), office.request(40).approval(id).build()).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
    assertThat(office.decide(office.request(40).approval(id)).kind())
        .isEqualTo(Decision.Kind.PERMITTED);
    long second = office.decide(office.request(40).approval(id)).id();
    assertThat(decider.approvals().pending())
        .hasSize(3)
        .first()
        .extracting(Approval::id)
        .isEqualTo(second);
    decider.approvals().grant(second, "admin");
    office.now = office.now.plusSeconds(3600);
    assertThat(decider.approvals().pending()).isEmpty();
    assertThat(office.decide(office.request(40).approval(second)).kind())
        .isEqualTo(Decision.Kind.PROPOSED);
  }

  @Test
  void afterApproveItIsTheProposerWhoReports() {
    decider
        .versions()
        .ratify(PolicySet.parse(Office.POLICIES.replace("tier: 2", "tier: 3")), "admin");
    Decision approved = decider.approvals().approve(office.pay(40).id(), "admin");
    refuses(
        NOT_FOUND,
        "no pending",
        () ->
            decider.report(
                Caller.named("admin"), Report.of(approved.id(), Report.Outcome.SUCCESS)));
    assertThat(office.report(approved, Report.Outcome.SUCCESS).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void aDryRunEndsAtItsTime() {
    decider
        .versions()
        .ratify(
            PolicySet.parse(Office.with("dry_run_until: " + office.now.plusSeconds(1))), "admin");
    assertThat(office.pay(1).reference()).isEmpty();
    office.now = office.now.plusSeconds(1);
    assertThat(office.pay(1).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void anotherZoneIsNotTakenInPassingAndReopensNoCap() {
    ZoneId tomorrow = ZoneId.of("Pacific/Kiritimati");
    office.pay(60);
    refuses(
        CONFLICT, "zone is UTC", () -> office.node().zone(tomorrow).sqlite(office.file()).close());
    decider.setZone(tomorrow, "admin");
    assertThat(office.pay(60).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    office.now = Instant.parse("2027-03-11T10:00:00Z");
    assertThat(office.pay(60).reason()).isEqualTo(Reason.PASSED);
    List<Divergence> found = new ArrayList<>();
    decider.versions().rehearse(decider.versions().current(), found::add);
    assertThat(found).isEmpty();
  }

  @Test
  void aZoneWhereItIsStillYesterdayCountsBothDays() {
    office.now = Instant.parse("2027-03-10T23:50:00Z");
    Decision yesterday = office.pay(60);
    office.now = Instant.parse("2027-03-11T00:10:00Z");
    office.pay(60);
    decider.setZone(ZoneId.of("America/New_York"), "admin");
    assertThat(office.pay(20).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    office.report(yesterday, Report.Outcome.NOT_ATTEMPTED);
    assertThat(office.pay(41).budget().orElseThrow().consumed()).isEqualByComparingTo("60");
    assertThat(office.pay(40).reason()).isEqualTo(Reason.PASSED);
  }
}
