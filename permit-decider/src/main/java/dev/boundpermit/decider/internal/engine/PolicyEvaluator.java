package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.decider.internal.policy.Rule.AUTOMATIC;
import static dev.boundpermit.decider.internal.policy.Rule.CONFIRM;

import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Check;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.ApprovalCondition;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.ParamEffect;
import dev.boundpermit.decider.internal.policy.PermitSettings;
import dev.boundpermit.decider.internal.policy.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the checks on one request, in the order that the manual lists them. The first check that
 * applies gives the result. It changes nothing, so a rehearsal and an explanation can use it too.
 */
record PolicyEvaluator(
    ActionAssessment action, DecisionContext context, Spending spent, CheckLog log) {
  PolicyResult evaluate() throws SQLException {
    Rule rule = action.rule().orElse(null);
    if (rule == null) {
      return new PolicyResult(
          Check.POLICY,
          Reason.DEFAULT_DENY,
          CONFIRM,
          "no policy declares " + quote(action.request().type()));
    }
    log.passed(Check.POLICY, () -> "a policy declares " + quote(rule.type()));

    if (!rule.allows(context.caller(), context.groups())) {
      return new PolicyResult(
          Check.CALLERS,
          Reason.CALLER_NOT_ALLOWED,
          rule.tier(),
          callerInWords() + " is not among the policy's callers");
    }
    log.passed(
        Check.CALLERS,
        () ->
            rule.callers().isEmpty()
                ? "anyone may ask"
                : callerInWords() + " is among the policy's callers");

    PinnedTool pinned = rule.tool();
    if (pinned != null) {
      if (!pinned.digest().equals(action.request().toolDigest())) {
        return new PolicyResult(Check.TOOL, Reason.TOOL_CHANGED, rule.tier(), toolInWords(pinned));
      }
      log.passed(Check.TOOL, () -> "the tool has the definition that the policy pins");
    }

    if (action.badUrl().isPresent()) {
      return new PolicyResult(Check.EFFECTS, Reason.MALFORMED, CONFIRM, action.badUrl().get());
    }
    log.passed(Check.EFFECTS, () -> effectsInWords(rule));

    if (context.approved() && context.killSwitch()) {
      return new PolicyResult(
          Check.KILL_SWITCH, Reason.KILL_SWITCH, CONFIRM, "the kill switch is on");
    }
    if (rule.tier() == Rule.OBSERVE) {
      return new PolicyResult(Check.TIER, Reason.OBSERVE, Rule.OBSERVE, "");
    }
    log.passed(
        Check.TIER,
        () ->
            "the policy is at tier "
                + rule.tier()
                + (action.floor() > rule.tier()
                    ? ", and " + floorInWords() + " raises the action to tier " + action.floor()
                    : ""));

    int tier = effectiveTier(rule);
    if (action.outOfBounds().isPresent()) {
      return new PolicyResult(Check.BOUNDS, Reason.BOUNDS, tier, action.outOfBounds().get());
    }
    log.passed(
        Check.BOUNDS,
        () ->
            "the parameters are within the bounds"
                + action.cost().map(cost -> ", and the cost is " + cost).orElse(""));

    PermitSettings permit = rule.permitSettings();
    String presentationFault = presentationFault(permit);
    if (presentationFault != null) {
      return new PolicyResult(Check.PERMIT, Reason.PRESENT_BOUND, tier, presentationFault);
    }
    log.passed(
        Check.PERMIT,
        () ->
            permit.permitType() == null
                ? "the policy mints no permit"
                : "a permit can be minted for " + permit.audience());

    if (context.killSwitch()) {
      return new PolicyResult(Check.KILL_SWITCH, Reason.KILL_SWITCH, tier, "the kill switch is on");
    }
    log.passed(Check.KILL_SWITCH, () -> "the kill switch is off");

    PolicyResult waiting = approval(rule, tier);
    if (waiting != null) {
      return waiting;
    }

    if (rule.isDryRunAt(context.now().toInstant())) {
      return new PolicyResult(
          Check.DRY_RUN,
          Reason.DRY_RUN,
          tier,
          "the policy is in dry run, so nothing is permitted or spent");
    }
    log.passed(Check.DRY_RUN, () -> "the policy is not in dry run");
    return new BudgetCheck(action, context, spent, log).run(tier);
  }

  /** Returns null if the action may go on without a person, or has its approval. */
  private @Nullable PolicyResult approval(Rule rule, int tier) throws SQLException {
    if (context.approval() == Approval.State.DENIED) {
      return new PolicyResult(Check.APPROVAL, Reason.APPROVAL_DENIED, CONFIRM, "");
    }
    for (ApprovalRule entry : rule.approval()) {
      // A new proposal's own detail gives the entries that hold.
      if (context.approved()
          || context.approval() == Approval.State.PENDING
          || !action.approval().contains(entry)) {
        log.passed(Check.APPROVAL, () -> entryInWords(entry));
      }
    }
    if (context.approval() == Approval.State.PENDING) {
      // The request keeps waiting even if the rules no longer require approval. Otherwise it would
      // be permitted now, and again when the approval is granted.
      Reason reason = tier == CONFIRM ? proposal(rule).reason() : Reason.TIER_CONFIRM;
      return new PolicyResult(Check.APPROVAL, reason, CONFIRM, "the approval is still pending");
    } else if (tier != CONFIRM) {
      log.passed(
          Check.APPROVAL,
          () -> context.approved() ? "the approval is granted" : "no person needs to be asked");
      return null;
    }
    // Nobody is asked about an action that could not be paid for. onedoor does ask, so a policy
    // that uses only its settings still does.
    if (!rule.approval().isEmpty() && !rule.isDryRunAt(context.now().toInstant())) {
      PolicyResult budgets = new BudgetCheck(action, context, spent, log).run(tier);
      if (budgets.reason() != Reason.PASSED) {
        return budgets;
      }
    }
    return proposal(rule);
  }

  private int effectiveTier(Rule rule) {
    if (context.approved()) {
      return AUTOMATIC;
    }
    return context.killSwitch() || !context.canUndo() || !action.approval().isEmpty()
        ? CONFIRM
        : Math.max(rule.tier(), action.floor());
  }

  private @Nullable String presentationFault(PermitSettings settings) {
    if (settings.audience() != null && !settings.audience().equals(action.request().audience())) {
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

  private PolicyResult proposal(Rule rule) {
    if (!action.approval().isEmpty()) {
      return proposed(
          Reason.APPROVAL_REQUIRED,
          action.approval().stream().map(this::entryInWords).collect(Collectors.joining("; ")));
    } else if (action.opaque()) {
      return proposed(Reason.EFFECT_FLOOR, "the URL is a short link, which may lead anywhere");
    } else if (rule.tier() == CONFIRM) {
      return proposed(Reason.TIER_CONFIRM, "");
    }
    return action.floor() == CONFIRM
        ? proposed(Reason.EFFECT_FLOOR, "")
        : proposed(
            Reason.NO_COMPENSATING_COMMAND,
            "the executor has no connector for the compensating command");
  }

  private static PolicyResult proposed(Reason reason, String detail) {
    return new PolicyResult(Check.APPROVAL, reason, CONFIRM, detail);
  }

  private String entryInWords(ApprovalRule entry) {
    ApprovalCondition.Finding finding =
        entry.test(action.request().params(), action.cost().orElse(null));
    return (finding.holds() ? "it needs " : "it does not need ")
        + entry.quorum().inWords()
        + ", because "
        + finding.seen();
  }

  private String effectsInWords(Rule rule) {
    List<String> seen = new ArrayList<>();
    if (!rule.effects().isEmpty()) {
      seen.add("the policy always adds " + quoted(rule.effects()));
    }
    for (ParamEffect entry : rule.paramEffects()) {
      Object value = entry.param().valueIn(action.request().params());
      ParamEffect.Match match = value == null ? ParamEffect.Match.NO : entry.match(value, rule);
      String finding =
          switch (match) {
            case YES -> " matches";
            case OPAQUE -> " is a short link";
            case NO -> value == null ? " is absent" : " does not match";
          };
      seen.add(
          "the parameter "
              + quote(entry.param().name())
              + finding
              + (entry.effects().isEmpty()
                  ? ""
                  : (match == ParamEffect.Match.NO ? ", so it does not add " : ", so it adds ")
                      + quoted(entry.effects())));
    }
    return seen.isEmpty() ? "the policy names no effect" : String.join("; ", seen);
  }

  private String floorInWords() {
    return action.effects().stream()
        .filter(
            name ->
                action.rules().declared(List.of(name)).stream()
                    .anyMatch(effect -> effect.minTier() == action.floor()))
        .findFirst()
        .map(name -> "the effect " + quote(name))
        .orElse("a short link");
  }

  private static String quoted(List<String> effects) {
    return effects.stream().map(Text::quote).collect(Collectors.joining(" and "));
  }

  private String toolInWords(PinnedTool pinned) {
    String given = action.request().toolDigest();
    return "the policy pins its tool to the definition with the digest "
        + pinned.digest()
        + (given == null
            ? ", and the request has no tool_digest"
            : ", and this tool's is " + given);
  }

  private String callerInWords() {
    return quote(context.caller())
        + (context.groups().isEmpty() ? "" : " (in " + String.join(", ", context.groups()) + ')');
  }
}
