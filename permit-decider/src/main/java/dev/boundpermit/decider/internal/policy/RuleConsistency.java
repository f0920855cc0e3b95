package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Refuses a rule whose settings are each valid, but do not work together. */
record RuleConsistency(Refusals refusals, Rule rule, Setting entry) {
  /** Shorter names, such as "to" and "no", are one letter apart by chance. */
  private static final int SHORTEST_MISSPELLED = 4;

  void check(Map<String, Effect> effects) {
    checkUndo();
    checkCost();
    checkBounds();
    if (rule.tier() == Rule.OBSERVE) {
      checkTierZero();
    } else {
      checkParameters(effects);
      checkListedValues();
    }
  }

  private void checkUndo() {
    if (rule.undoCommand() != null && rule.noUndo() != null) {
      refuse("no_undo", "the policy has a compensating_command too; give only one of them");
    } else if (rule.undoCommand() != null && rule.readOnly()) {
      refuse(
          "read_only",
          "the policy has a compensating_command too, but an action that changes nothing has nothing to undo; give only one of them");
    } else if (rule.undoCommand() == null
        && rule.noUndo() == null
        && !rule.readOnly()
        && (rule.tier() == Rule.AUTOMATIC || rule.tier() == Rule.CAPPED)) {
      refuse(
          "tier",
          "at tiers 1 and 2 no person is asked, so there must be a compensating_command, or no_undo with the reason that there is none, or read_only: true if the action changes nothing");
    }
  }

  private void checkCost() {
    Parameter inEuros = rule.costParam();
    if (inEuros != null && rule.cost() != null) {
      refuse("cost", "the policy has a cost_param too; give only one of them");
    } else if (inEuros != null && !inEuros.isAmong(rule.bounds().required())) {
      refuse("cost_param", quote(inEuros.name()) + " must be under bounds.required");
    } else if (rule.anyCost().isEmpty() && rule.tier() != Rule.OBSERVE) {
      if (rule.limits().stream().anyMatch(Limit::isMoney)) {
        refuse("limits", "a limit on amounts needs the policy's cost, and there is none");
      }
      if (rule.approval().stream()
          .flatMap(approval -> approval.when().stream())
          .anyMatch(ApprovalCondition.CostAbove.class::isInstance)) {
        refuse("approval", "cost_above needs the policy's cost, and there is none");
      }
    }
  }

  private void checkBounds() {
    for (Parameter unlisted : rule.bounds().unlisted()) {
      Optional<Parameter> meant = rule.bounds().meantBy(unlisted);
      if (meant.isPresent() && unlisted.ambiguity().isEmpty()) {
        refusals.addIneffective(
            entry
                .required("bounds")
                .required("numeric")
                .fault(
                    quote(unlisted.name())
                        + " looks like a slip for "
                        + quote(meant.get().name())
                        + ", which would have no bound; correct it, or list it under bounds.optional"));
      }
    }
  }

  private void checkTierZero() {
    for (String setting : List.of("callers", "limits", "approval", "tool_definition")) {
      if (entry.member(setting).filter(list -> !list.isEmptyList()).isPresent()) {
        refuse(
            setting,
            "tier 0 checks nothing, so this would not apply; for a read, use tier 1 with read_only: true");
      }
    }
  }

  private void checkParameters(Map<String, Effect> effects) {
    requireAdmitted(
        "param_effects",
        "this could never apply",
        rule.paramEffects().stream().map(ParamEffect::param).toList());
    List<Parameter> ofCost = rule.cost() == null ? List.of() : rule.cost().parameters();
    requireAdmitted("cost", "no action could have a cost", ofCost);
    refuseMisspelled("cost", ofCost);
    requireAdmitted(
        "approval", "no action could give a value to compare", rule.approvalParameters());
    refuseMisspelled("approval", rule.approvalParameters());
    checkPer("limits", "every action would be denied", rule.limits());
    effects.forEach(
        (name, effect) -> {
          if (rule.possibleEffects().contains(name)) {
            checkPer(
                rule.effects().contains(name) ? "effects" : "param_effects",
                "a limit of the effect " + quote(name) + " could not count by it",
                effect.limits());
          }
        });
  }

  private void checkPer(String setting, String consequence, List<Limit> limits) {
    List<Parameter> per = limits.stream().flatMap(limit -> limit.per().stream()).toList();
    for (Parameter parameter : per) {
      if (parameter.resembles(Parameter.of(Limit.CALLER))
          && !parameter.isAmong(rule.bounds().named())) {
        refusals.addIneffective(
            entry
                .required(setting)
                .fault(
                    "under per, "
                        + quote(parameter.name())
                        + " names a parameter, which the agent chooses; for a counter for each agent, write caller, and otherwise list the parameter under bounds.required"));
        return;
      }
    }
    requireAdmitted(setting, consequence, per);
    refuseMisspelled(setting, per);
  }

  /** A value that the bounds deny is a misspelling, and the value that was meant asks nobody. */
  private void checkListedValues() {
    for (ApprovalRule approval : rule.approval()) {
      for (ApprovalCondition condition : approval.when()) {
        if (condition instanceof ApprovalCondition.Listed listed && listed.oneOf()) {
          rule.bounds()
              .choices()
              .forEach(
                  (parameter, allowed) -> {
                    if (parameter.path().equals(listed.at().path())) {
                      listed
                          .notAmong(allowed)
                          .forEach(
                              value ->
                                  refusals.addIneffective(
                                      entry
                                          .required("approval")
                                          .fault(
                                              "one_of lists "
                                                  + quote(value)
                                                  + ", which bounds.enum does not allow for "
                                                  + quote(parameter.name())
                                                  + ", so it could never match; correct one of them")));
                    }
                  });
        }
      }
    }
  }

  /**
   * With {@code strict_params} off, an agent could send a parameter of the misspelled name, and so
   * choose its own counter, cost or value to compare.
   */
  private void refuseMisspelled(String setting, List<Parameter> read) {
    List<Parameter> named = rule.bounds().named();
    for (Parameter parameter : read) {
      if (!rule.bounds().strict() && !parameter.isAmong(named)) {
        named.stream()
            .filter(
                meant -> meant.name().length() >= SHORTEST_MISSPELLED && parameter.resembles(meant))
            .findFirst()
            .ifPresent(
                meant ->
                    refusals.addIneffective(
                        entry
                            .required(setting)
                            .fault(
                                quote(parameter.name())
                                    + " looks like a slip for "
                                    + quote(meant.name())
                                    + "; correct it, or list it under bounds.optional")));
      }
    }
  }

  private void requireAdmitted(String setting, String consequence, List<Parameter> read) {
    for (Parameter parameter : read) {
      if (parameter.ambiguity().isEmpty() && !rule.admits(parameter)) {
        refusals.addIneffective(
            entry
                .required(setting)
                .fault(
                    "the bounds do not name "
                        + quote(parameter.name())
                        + ", so "
                        + consequence
                        + "; correct the name, or list it under bounds.required or bounds.optional"));
      }
    }
  }

  private void refuse(String setting, String cause) {
    refusals.add(entry.required(setting).fault(cause));
  }
}
