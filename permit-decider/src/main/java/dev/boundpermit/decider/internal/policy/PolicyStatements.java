package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.decider.internal.policy.Phrases.count;
import static dev.boundpermit.decider.internal.policy.Phrases.list;
import static dev.boundpermit.decider.internal.policy.Phrases.quoted;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.key.VerificationKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Puts every setting of a policy or an effect into plain words. Two policies have the same
 * statements only if they have the same snapshot.
 */
final class PolicyStatements {
  private static final List<String> TIERS =
      List.of(
          "tier 0 (only recorded)",
          "tier 1 (decided automatically)",
          "tier 2 (decided automatically, within budgets)",
          "tier 3 (approved by a person)");

  private final List<Statement> all = new ArrayList<>();

  private PolicyStatements() {}

  static List<Statement> of(Rule rule) {
    PolicyStatements says = new PolicyStatements();
    says.add("tier", "actions are at " + TIERS.get(rule.tier()));
    says.add(
        "dry_run", rule.dryRun() ? "it is in dry run, so nothing is permitted" : "dry run is off");
    if (rule.dryRunUntil() != null) {
      says.add("dry_run_until", "a dry run lasts at least until " + rule.dryRunUntil());
    }
    says.undo(rule);
    if (rule.readOnly()) {
      says.add(
          "read_only", "an action changes nothing, so an agent may repeat one that is in doubt");
    }
    if (rule.tool() != null) {
      says.add(
          "tool", "its tool is pinned to the definition with the digest " + rule.tool().digest());
    }
    says.add(
        "callers",
        rule.callers().isEmpty()
            ? "any caller may ask"
            : "only the principal or group " + quoted(rule.callers(), "or") + " may ask");
    says.bounds(rule.bounds());
    says.cost(rule);
    says.budgets(rule.caps(), rule.limits());
    rule.approval().forEach(entry -> says.add(Statement.APPROVAL, approval(entry)));
    if (!rule.effects().isEmpty()) {
      says.add("effects", "every action has " + effects(rule.effects()));
    }
    rule.paramEffects().forEach(entry -> says.add(Statement.PARAM_EFFECTS, paramEffect(entry)));
    says.permit(rule.permitSettings());
    return says.all;
  }

  static List<Statement> of(Effect effect) {
    PolicyStatements says = new PolicyStatements();
    if (effect.minTier() != Rule.OBSERVE) {
      says.add("min_tier", "its actions are at least at " + TIERS.get(effect.minTier()));
    }
    says.budgets(effect.caps(), effect.limits());
    return says.all;
  }

  private void undo(Rule rule) {
    if (rule.undoCommand() != null) {
      add("undo", "an action is undone by " + quoted(rule.undoCommand()));
    }
    if (rule.noUndo() != null) {
      add("undo", "an action has no undo, for the reason " + quoted(rule.noUndo()));
    }
    if (rule.undoCommand() != null || rule.undoSeconds() != PolicyReader.USUAL_UNDO_SECONDS) {
      add(
          "undo_window",
          "an action at tier 1 may be undone for "
              + count(Integer.toString(rule.undoSeconds()), "second"));
    }
  }

  private void bounds(Bounds bounds) {
    if (!bounds.required().isEmpty()) {
      add("required", "an action must have " + parameters(bounds.required()));
    }
    if (!bounds.optional().isEmpty()) {
      add("optional", "an action may have " + parameters(bounds.optional()));
    }
    bounds
        .numeric()
        .forEach((name, range) -> add("numeric " + name.name(), quoted(name) + range(range)));
    bounds
        .choices()
        .forEach(
            (name, values) ->
                add(
                    "enum " + name.name(),
                    quoted(name)
                        + (values.isEmpty()
                            ? " has no allowed value"
                            : " must be " + quoted(values, "or"))));
    add(
        "strict",
        "an action with other parameters is " + (bounds.strict() ? "denied" : "let through"));
  }

  private static String parameters(Collection<Parameter> parameters) {
    return (parameters.size() == 1 ? "the parameter " : "the parameters ")
        + quoted(parameters.stream().map(Parameter::name).toList(), "and");
  }

  private static String range(Bounds.Range range) {
    BigDecimal min = range.min();
    BigDecimal max = range.max();
    String number = " must be a number";
    if (max == null) {
      return number + (min == null ? "" : " of at least " + Amounts.text(min));
    } else if (min == null) {
      return number
          + " of at most "
          + Amounts.text(max)
          + (max.signum() < 0 ? "" : ", and not negative");
    }
    return number + " from " + Amounts.text(min) + " to " + Amounts.text(max);
  }

  private void cost(Rule rule) {
    Cost cost = rule.cost();
    if (rule.costParam() != null) {
      add("cost", "an action's cost is " + quoted(rule.costParam()) + ", in euros");
    } else if (cost != null) {
      add(
          "cost",
          "an action's cost is "
              + quoted(cost.at())
              + ", in "
              + (cost.currencyAt() == null
                  ? cost.currency()
                  : "the currency that " + quoted(cost.currencyAt()) + " names"));
    }
  }

  private void budgets(List<Cap> caps, List<Limit> limits) {
    for (Cap cap : caps) {
      add(
          cap.kind().setting,
          "all callers together get at most "
              + count(Amounts.text(cap.limit()), cap.isMoney() ? "euro" : "call")
              + (cap.kind() == Cap.Kind.MONTH ? " a month" : " a day"));
    }
    for (Limit limit : limits) {
      // Calls and amounts are counted apart, under the same id.
      all.add(
          new Statement(
              "limit " + limit.name(),
              limit(limit),
              limit.id() + (limit.isMoney() ? " amount" : " calls")));
    }
  }

  private static String limit(Limit limit) {
    List<String> per = new ArrayList<>(limit.perCaller() ? List.of("caller") : List.of());
    limit.per().forEach(parameter -> per.add("value of " + quoted(parameter)));
    return "the limit "
        + quoted(limit.name())
        + " allows "
        + (limit.isMoney()
            ? Phrases.amounts(limit.most(), "and")
            : count(Amounts.text(requireNonNull(limit.most().get(Limit.CALLS))), "call"))
        + (limit.window() instanceof Window.Rolling rolling
            ? " in any " + rolling.span().inWords()
            : " a calendar " + limit.window().text())
        + switch (per.size()) {
          case 0 -> ", for all callers together";
          case 1 -> ", for each " + per.get(0);
          default -> ", for each combination of " + list(per, "and");
        }
        + (limit.isMoney() ? ", and nothing in other currencies" : "");
  }

  private static String approval(ApprovalRule entry) {
    Quorum quorum = entry.quorum();
    return count(Integer.toString(quorum.count()), "approver")
        + (quorum.group() == null ? "" : " from the group " + quoted(quorum.group()))
        + " must approve "
        + (entry.when().isEmpty()
            ? "every action"
            : entry.when().stream()
                .map(PolicyStatements::condition)
                .collect(Collectors.joining(" and ", "when ", "")))
        + ", and the proposal lasts "
        + entry.expires().inWords();
  }

  private static String condition(ApprovalCondition condition) {
    if (condition instanceof ApprovalCondition.CostAbove cost) {
      return "the cost is above "
          + Phrases.amounts(cost.thresholds(), "or")
          + " (or is in another currency)";
    } else if (condition instanceof ApprovalCondition.Above above) {
      return quoted(above.at())
          + " is above "
          + Amounts.text(above.threshold())
          + " (or is missing)";
    }
    ApprovalCondition.Listed listed = (ApprovalCondition.Listed) condition;
    return quoted(listed.at())
        + (listed.oneOf() ? " is " : " is anything but ")
        + quoted(listed.values(), "or")
        + " (or is missing)";
  }

  private static String paramEffect(ParamEffect entry) {
    return "an action has "
        + effects(entry.effects())
        + " when "
        + quoted(entry.param())
        + (entry.condition() instanceof UrlRule url
            ? url(url)
            : " matches the pattern " + quoted(((ValuePattern) entry.condition()).source()));
  }

  private static String effects(List<String> names) {
    return switch (names.size()) {
      case 0 -> "no further effect";
      case 1 -> "the effect " + quoted(names.get(0));
      default -> "the effects " + quoted(names, "and");
    };
  }

  private static String url(UrlRule url) {
    List<String> places = new ArrayList<>();
    if (!url.hosts().isEmpty()) {
      places.add("at " + hosts(url.hosts()));
    }
    url.networks().forEach(network -> places.add("in the network " + network.toCanonicalString()));
    List<String> shorteners = new ArrayList<>();
    if (url.knownShorteners()) {
      shorteners.add("a known link shortener");
    }
    if (!url.moreShorteners().isEmpty()) {
      shorteners.add("the link shortener " + hosts(url.moreShorteners()));
    }
    return " is a URL "
        + (url.schemes().isEmpty() ? "" : "with the scheme " + quoted(url.schemes(), "or") + ' ')
        + list(places, "or")
        + (url.includeSubdomains() ? ", subdomains included" : "")
        + (shorteners.isEmpty()
            ? ""
            : "; a URL at " + list(shorteners, "or at") + " counts too, and needs approval");
  }

  private static String hosts(List<Host> hosts) {
    return quoted(hosts.stream().map(Host::name).toList(), "or");
  }

  private void permit(PermitSettings permit) {
    if (permit.audience() != null) {
      add("audience", "the recipient is " + quoted(permit.audience()));
    }
    if (permit.permitType() != null) {
      add(
          "permit",
          "a permitted action gets a permit of the type "
              + quoted(permit.permitType())
              + (permit.statusChecked() ? ", which can be revoked" : ", which cannot be revoked"));
    }
    if (!permit.confirmedBy().isEmpty()) {
      add(
          "confirmed_by",
          "a permit's money is given back on a confirmation by "
              + list(permit.confirmedBy().stream().map(PolicyStatements::key).toList(), "or"));
    }
  }

  private static String key(VerificationKey key) {
    return "the key "
        + key.keyId()
            .filter(id -> !id.equals(key.thumbprint()))
            .map(id -> quoted(id) + ' ')
            .orElse("")
        + "with the thumbprint "
        + key.thumbprint();
  }

  private void add(String topic, String clause) {
    all.add(new Statement(topic, clause, null));
  }
}
