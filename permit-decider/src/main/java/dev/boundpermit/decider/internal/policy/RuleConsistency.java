package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Refuses a rule whose settings are each valid, but do not work together. */
record RuleConsistency(Refusals refusals, Rule rule, Setting entry) {
  void check(Map<String, Effect> effects) {
    checkUndo();
    checkCost();
    checkBounds();
    if (rule.tier() == Rule.OBSERVE) {
      checkTierZero();
    } else {
      checkParameters(effects);
    }
  }

  private void checkUndo() {
    if (rule.undoCommand() != null && rule.noUndo() != null) {
      refuse("no_undo", "the policy has a compensating_command too; give only one of them");
    } else if (rule.undoCommand() == null
        && rule.noUndo() == null
        && (rule.tier() == Rule.AUTOMATIC || rule.tier() == Rule.CAPPED)) {
      refuse(
          "tier",
          "at tiers 1 and 2 no person is asked, so there must be a compensating_command, or no_undo with the reason that there is none");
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
    for (String setting : List.of("callers", "limits", "approval")) {
      if (entry.member(setting).filter(list -> !list.isEmptyList()).isPresent()) {
        refuse(
            setting,
            "tier 0 checks nothing, so this would not apply; for a read, use tier 1 with no_undo");
      }
    }
  }

  private void checkParameters(Map<String, Effect> effects) {
    requireAdmitted(
        "param_effects",
        "this could never apply",
        rule.paramEffects().stream().map(ParamEffect::param).toList());
    requireAdmitted(
        "cost",
        "no action could have a cost",
        rule.cost() == null ? List.of() : rule.cost().parameters());
    requireAdmitted(
        "approval", "no action could give a value to compare", rule.approvalParameters());
    for (Limit limit : rule.limits()) {
      requireAdmitted("limits", "every action would be denied", limit.per());
    }
    effects.forEach(
        (name, effect) -> {
          if (rule.possibleEffects().contains(name)) {
            requireAdmitted(
                rule.effects().contains(name) ? "effects" : "param_effects",
                "a limit of the effect " + quote(name) + " could not count by it",
                effect.limits().stream().flatMap(limit -> limit.per().stream()).toList());
          }
        });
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
