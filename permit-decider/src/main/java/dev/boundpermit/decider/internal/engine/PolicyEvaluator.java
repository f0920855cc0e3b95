package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.decider.internal.policy.Rule.AUTOMATIC;
import static dev.boundpermit.decider.internal.policy.Rule.CONFIRM;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.Cap;
import dev.boundpermit.decider.internal.policy.PermitSettings;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.store.ClockStep;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The checks, in the order of the manual's table. The first that applies decides. It changes
 * nothing.
 */
final class PolicyEvaluator {
  private PolicyEvaluator() {}

  static PolicyResult evaluate(ActionAssessment action, DecisionContext given, Spending spent)
      throws SQLException {
    if (action.badUrl().isPresent()) {
      return new PolicyResult(Reason.MALFORMED, CONFIRM, action.badUrl().get());
    }
    if (action.rule().isEmpty()) {
      return new PolicyResult(
          Reason.DEFAULT_DENY, CONFIRM, "no policy declares " + quote(action.request().type()));
    }
    Rule rule = action.rule().get();
    if (given.approved() && given.killSwitch()) {
      return new PolicyResult(
          Reason.KILL_SWITCH, CONFIRM, "the kill switch is on, and the approval is used up");
    }
    if (rule.tier() == Rule.OBSERVE) {
      return new PolicyResult(Reason.OBSERVE, Rule.OBSERVE, "");
    }
    int tier = effectiveTier(rule, action, given);
    if (action.outOfBounds().isPresent()) {
      return new PolicyResult(Reason.BOUNDS, tier, action.outOfBounds().get());
    }
    String unpresentable = unpresentable(rule.permitSettings(), action.request(), given);
    if (unpresentable != null) {
      return new PolicyResult(Reason.PRESENT_BOUND, tier, unpresentable);
    }
    if (given.killSwitch()) {
      return new PolicyResult(Reason.KILL_SWITCH, tier, "the kill switch is on");
    }
    if (given.approval() == Approval.State.DENIED) {
      return new PolicyResult(Reason.APPROVAL_DENIED, CONFIRM, "");
    }
    if (given.approval() == Approval.State.PENDING) {
      // Even if it needs no person any more: a later grant would permit it a second time.
      Reason reason = tier == CONFIRM ? proposal(rule, action).reason() : Reason.TIER_CONFIRM;
      return new PolicyResult(reason, CONFIRM, "the approval is still pending");
    }
    if (tier == CONFIRM) {
      return proposal(rule, action);
    }
    if (rule.isDryRunAt(given.now().toInstant())) {
      return new PolicyResult(
          Reason.DRY_RUN, tier, "the policy is in dry run, so nothing is permitted or spent");
    }
    List<Cap> caps = action.caps();
    Optional<BigDecimal> cost = action.cost();
    if (cost.isEmpty() && caps.stream().anyMatch(Cap::isMoney)) {
      return new PolicyResult(
          Reason.COST_UNKNOWN,
          tier,
          "a euro cap applies, and no cost_param gives an amount of 0 or more");
    }
    List<ReservedAmount> holds = new ArrayList<>();
    for (Cap cap : caps) {
      for (Map.Entry<String, Instant> period : periods(cap, given).entrySet()) {
        ReservedAmount hold =
            new ReservedAmount(
                cap.name(),
                period.getKey(),
                cap.isMoney() ? cost.orElseThrow() : BigDecimal.ONE,
                cap.isMoney());
        BigDecimal consumed = spent.total(hold.name(), hold.period());
        if (consumed.add(hold.amount()).compareTo(cap.limit()) > 0) {
          return exhausted(tier, new ExceededCap(cap, consumed, period.getValue()));
        }
        holds.add(hold);
      }
    }
    return new PolicyResult(Reason.PASSED, tier, "", null, holds);
  }

  /**
   * Returns the days or months under which a cap counts now, each with its end. There is more than
   * one only after the clock has stepped back.
   */
  private static Map<String, Instant> periods(Cap cap, DecisionContext given) {
    LocalDate today = given.now().toLocalDate();
    Map<String, Instant> periods = new LinkedHashMap<>();
    periods.put(
        cap.period(today), cap.nextPeriod(today).atStartOfDay(given.now().getZone()).toInstant());
    for (ClockStep.LaterDay day : given.laterDays()) {
      if (day.date().isAfter(today) && day.until().isAfter(given.now().toInstant())) {
        periods.putIfAbsent(cap.period(day.date()), day.until());
      }
    }
    return periods;
  }

  private static int effectiveTier(Rule rule, ActionAssessment action, DecisionContext given) {
    if (given.approved()) {
      return AUTOMATIC;
    }
    return given.killSwitch() || !given.canUndo() ? CONFIRM : Math.max(rule.tier(), action.floor());
  }

  private static @Nullable String unpresentable(
      PermitSettings due, RequestedAction request, DecisionContext given) {
    if (due.audience() != null && !due.audience().equals(request.audience())) {
      return "presented_audience must be " + quote(due.audience());
    } else if (due.permitType() == null) {
      return null;
    } else if (due.audience() == null) {
      return "a permit is due, and the policy has no present_bound";
    } else if (given.noPermit() != null) {
      return "a permit is due, and " + given.noPermit();
    }
    return due.statusChecked() && !given.canRevoke()
        ? "a status-checked permit is due, and the status lists have no public address"
        : null;
  }

  private static PolicyResult proposal(Rule rule, ActionAssessment action) {
    if (action.opaque()) {
      return new PolicyResult(
          Reason.EFFECT_FLOOR, CONFIRM, "the URL is a short link, which may lead anywhere");
    } else if (rule.tier() == CONFIRM) {
      return new PolicyResult(Reason.TIER_CONFIRM, CONFIRM, "");
    }
    return action.floor() == CONFIRM
        ? new PolicyResult(Reason.EFFECT_FLOOR, CONFIRM, "")
        : new PolicyResult(
            Reason.NO_COMPENSATING_COMMAND,
            CONFIRM,
            "the executor has no connector for the compensating command");
  }

  private static PolicyResult exhausted(int tier, ExceededCap exceeded) {
    return new PolicyResult(
        exceeded.cap().isMoney() ? Reason.BUDGET_EXHAUSTED : Reason.RATE_EXHAUSTED,
        tier,
        exceeded.detail(),
        exceeded,
        List.of());
  }
}
