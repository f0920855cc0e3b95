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
 * Runs the checks on one request, in the order that the manual lists them. The first check that
 * applies gives the result. It changes nothing, so a rehearsal can use it too.
 */
final class PolicyEvaluator {
  private PolicyEvaluator() {}

  static PolicyResult evaluate(ActionAssessment action, DecisionContext context, Spending spent)
      throws SQLException {
    if (action.badUrl().isPresent()) {
      return new PolicyResult(Reason.MALFORMED, CONFIRM, action.badUrl().get());
    }
    if (action.rule().isEmpty()) {
      return new PolicyResult(
          Reason.DEFAULT_DENY, CONFIRM, "no policy declares " + quote(action.request().type()));
    }
    Rule rule = action.rule().get();
    if (context.approved() && context.killSwitch()) {
      return new PolicyResult(
          Reason.KILL_SWITCH, CONFIRM, "the kill switch is on, and the approval is used up");
    }
    if (rule.tier() == Rule.OBSERVE) {
      return new PolicyResult(Reason.OBSERVE, Rule.OBSERVE, "");
    }
    int tier = effectiveTier(rule, action, context);
    if (action.outOfBounds().isPresent()) {
      return new PolicyResult(Reason.BOUNDS, tier, action.outOfBounds().get());
    }
    String presentationFault = presentationFault(rule.permitSettings(), action.request(), context);
    if (presentationFault != null) {
      return new PolicyResult(Reason.PRESENT_BOUND, tier, presentationFault);
    }
    if (context.killSwitch()) {
      return new PolicyResult(Reason.KILL_SWITCH, tier, "the kill switch is on");
    }
    if (context.approval() == Approval.State.DENIED) {
      return new PolicyResult(Reason.APPROVAL_DENIED, CONFIRM, "");
    }
    if (context.approval() == Approval.State.PENDING) {
      // The request keeps waiting even if the rules no longer require approval. Otherwise it would
      // be permitted now, and again when the approval is granted.
      Reason reason = tier == CONFIRM ? proposal(rule, action).reason() : Reason.TIER_CONFIRM;
      return new PolicyResult(reason, CONFIRM, "the approval is still pending");
    }
    if (tier == CONFIRM) {
      return proposal(rule, action);
    }
    if (rule.isDryRunAt(context.now().toInstant())) {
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
    List<ReservedAmount> reserved = new ArrayList<>();
    for (Cap cap : caps) {
      for (Map.Entry<String, Instant> period : periods(cap, context).entrySet()) {
        ReservedAmount amount =
            new ReservedAmount(
                cap.name(),
                period.getKey(),
                cap.isMoney() ? cost.orElseThrow() : BigDecimal.ONE,
                cap.isMoney());
        BigDecimal consumed = spent.total(amount.name(), amount.period());
        if (consumed.add(amount.amount()).compareTo(cap.limit()) > 0) {
          return exhausted(tier, new ExceededCap(cap, consumed, period.getValue()));
        }
        reserved.add(amount);
      }
    }
    return new PolicyResult(Reason.PASSED, tier, "", null, reserved);
  }

  /**
   * Returns the days or months under which a cap counts now, each with its end. There is more than
   * one only after the clock has stepped back.
   */
  private static Map<String, Instant> periods(Cap cap, DecisionContext context) {
    LocalDate today = context.now().toLocalDate();
    Map<String, Instant> periods = new LinkedHashMap<>();
    periods.put(
        cap.period(today), cap.nextPeriod(today).atStartOfDay(context.now().getZone()).toInstant());
    for (ClockStep.LaterDay day : context.laterDays()) {
      if (day.date().isAfter(today) && day.until().isAfter(context.now().toInstant())) {
        periods.putIfAbsent(cap.period(day.date()), day.until());
      }
    }
    return periods;
  }

  private static int effectiveTier(Rule rule, ActionAssessment action, DecisionContext context) {
    if (context.approved()) {
      return AUTOMATIC;
    }
    return context.killSwitch() || !context.canUndo()
        ? CONFIRM
        : Math.max(rule.tier(), action.floor());
  }

  private static @Nullable String presentationFault(
      PermitSettings settings, RequestedAction request, DecisionContext context) {
    if (settings.audience() != null && !settings.audience().equals(request.audience())) {
      return "presented_audience must be " + quote(settings.audience());
    } else if (settings.permitType() == null) {
      return null;
    } else if (settings.audience() == null) {
      return "a permit is due, and the policy has no present_bound";
    } else if (context.noPermit() != null) {
      return "a permit is due, and " + context.noPermit();
    }
    return settings.statusChecked() && !context.canRevoke()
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
