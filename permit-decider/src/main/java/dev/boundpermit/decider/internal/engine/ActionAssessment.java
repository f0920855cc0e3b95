package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Cap;
import dev.boundpermit.decider.internal.policy.Ceiling;
import dev.boundpermit.decider.internal.policy.Effect;
import dev.boundpermit.decider.internal.policy.Limit;
import dev.boundpermit.decider.internal.policy.Money;
import dev.boundpermit.decider.internal.policy.ParamEffect;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The part of a decision that depends only on the rules and the request. Matching patterns takes
 * time, so this is computed before the transaction begins.
 *
 * @param rule the rule for the action's type, if there is one
 * @param badUrl why a parameter that must be a URL is not one
 * @param outOfBounds why the parameters are outside the rule's bounds
 * @param effects the names of the effects that the action has
 * @param opaque whether a URL is a short link, whose destination is unknown
 * @param limits the policy's own limits, and then each effect's
 * @param approval the entries of {@code approval} that hold
 */
public record ActionAssessment(
    Rules rules,
    RequestedAction request,
    Optional<Rule> rule,
    Optional<String> badUrl,
    Optional<String> outOfBounds,
    List<String> effects,
    boolean opaque,
    Optional<Money> cost,
    List<Limit> limits,
    List<ApprovalRule> approval) {
  public static ActionAssessment of(Rules rules, RequestedAction request) {
    Optional<Rule> rule = rules.rule(request.type());
    Set<String> effects = new LinkedHashSet<>(rule.map(Rule::effects).orElse(List.of()));
    String badUrl = null;
    boolean opaque = false;
    for (ParamEffect conditional : rule.map(Rule::paramEffects).orElse(List.of())) {
      Object value = conditional.param().valueIn(request.params());
      try {
        ParamEffect.Match match =
            value == null ? ParamEffect.Match.NO : conditional.match(value, rule.orElseThrow());
        opaque |= match == ParamEffect.Match.OPAQUE;
        effects.addAll(match == ParamEffect.Match.NO ? List.of() : conditional.effects());
      } catch (FormatException e) {
        badUrl =
            "the parameter " + quote(conditional.param().name()) + " is no URL: " + e.getMessage();
        break;
      }
    }
    List<Limit> limits = new ArrayList<>(rule.map(Rule::limits).orElse(List.of()));
    rules.declared(effects).forEach(effect -> limits.addAll(effect.limits()));
    return new ActionAssessment(
        rules,
        request,
        rule,
        Optional.ofNullable(badUrl),
        rule.flatMap(known -> rules.outOfBounds(known, request.params(), limits)),
        List.copyOf(effects),
        opaque,
        rule.flatMap(Rule::anyCost).flatMap(where -> where.of(request.params())),
        limits,
        rule.map(known -> known.approvalFor(request.params())).orElse(List.of()));
  }

  /** Returns this assessment, or a new one if the rules have changed since it was made. */
  ActionAssessment under(Rules inForce) {
    return inForce.version().equals(rules.version()) ? this : of(inForce, request);
  }

  /**
   * Returns the lowest tier that the action's effects allow. A short link always needs approval,
   * because it may lead anywhere.
   */
  int floor() {
    return opaque
        ? Rule.CONFIRM
        : rules.declared(effects).stream().mapToInt(Effect::minTier).max().orElse(Rule.OBSERVE);
  }

  /** Returns the ceiling of each cap and limit that this action can be counted against. */
  List<Ceiling> ceilings(String caller) {
    if (rule.isEmpty() || outOfBounds.isPresent()) {
      return List.of();
    }
    Optional<String> currency = cost.map(Money::currency);
    return Stream.concat(
            caps().stream()
                .filter(cap -> !cap.isMoney() || currency.equals(Optional.of(Money.EURO)))
                .map(Ceiling::of),
            limits.stream()
                .flatMap(
                    limit ->
                        (limit.isMoney() ? currency : Optional.of(Limit.CALLS))
                                .flatMap(
                                    in ->
                                        Ceiling.of(
                                            limit, limit.values(caller, request.params()), in))
                                .stream()))
        .toList();
  }

  /** Returns how much of a ceiling this action takes. */
  BigDecimal takes(Ceiling ceiling) {
    return ceiling.isMoney() ? cost.orElseThrow().amount() : BigDecimal.ONE;
  }

  /** Returns the policy's own caps, and then each effect's. */
  List<Cap> caps() {
    List<Cap> caps = new ArrayList<>(rule.orElseThrow().caps());
    rules.declared(effects).forEach(effect -> caps.addAll(effect.caps()));
    return caps;
  }
}
