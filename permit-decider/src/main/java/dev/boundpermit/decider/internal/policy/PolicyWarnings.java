package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the rules that are valid, and will not behave as their author may think. */
final class PolicyWarnings {
  /** Windows in minutes that are also usual numbers of months. */
  private static final Set<String> LIKE_MONTHS = Set.of("1m", "2m", "3m", "6m", "12m");

  private static final Pattern CODES = Pattern.compile("\\w{1,4}([,;|] ?\\w{1,4})+");

  private final Rules rules;
  private final List<String> found = new ArrayList<>();

  private PolicyWarnings(Rules rules) {
    this.rules = rules;
  }

  static List<String> of(Rules rules, Map<String, Setting> places, Setting file) {
    PolicyWarnings warnings = new PolicyWarnings(rules);
    warnings.when(
        places.isEmpty(), file, "policies", "there is no policy, so every action is denied");
    places.forEach((type, entry) -> warnings.rule(rules.rule(type).orElseThrow(), entry));
    Set<String> used =
        rules.byType.values().stream()
            .flatMap(rule -> rule.possibleEffects().stream())
            .collect(Collectors.toSet());
    for (String name : rules.effects.keySet()) {
      warnings.when(
          !used.contains(name), file.required("effects"), name, "no policy has this effect");
      warnings.minutes(file.required("effects").required(name));
    }
    return List.copyOf(warnings.found);
  }

  private void rule(Rule rule, Setting entry) {
    List<Cap> caps =
        Stream.concat(
                rule.caps().stream(),
                rules.declared(rule.possibleEffects()).stream()
                    .flatMap(effect -> effect.caps().stream()))
            .toList();
    List<Limit> limits = rules.limitsOf(rule);
    if (rule.tier() == Rule.OBSERVE) {
      when(
          !caps.isEmpty()
              || !rule.possibleEffects().isEmpty()
              || !rule.bounds().numeric().isEmpty()
              || !rule.bounds().choices().isEmpty()
              || rule.permitSettings().audience() != null,
          entry,
          "tier",
          "at tier 0 an action is only recorded: no bound, cap, effect or permit applies");
      return;
    }
    when(
        entry.member("dry_run").isEmpty(),
        entry,
        "dry_run",
        "dry_run is left out, which means true: nothing is permitted");
    when(
        rule.dryRun() && rule.dryRunUntil() != null,
        entry,
        "dry_run_until",
        "the dry run will not end then, unless dry_run is false");
    boolean capsMoney = caps.stream().anyMatch(Cap::isMoney);
    when(
        capsMoney && rule.anyCost().isEmpty(),
        entry,
        "caps",
        "there is no cost_param, so wherever a euro cap applies the action is denied as cost_unknown");
    currencies(rule, entry, capsMoney, limits);
    minutes(entry);
    splitEntries(entry);
    allowedCurrencies(rule, entry, limits);
    rule.approval()
        .forEach(
            approval -> approval.when().forEach(condition -> condition(rule, entry, condition)));
    when(
        rule.tier() == Rule.CAPPED && caps.isEmpty() && limits.isEmpty(),
        entry,
        "tier",
        "it is automatic within caps, and has none");
    when(
        rule.undoCommand() != null && rules.rule(rule.undoCommand()).isEmpty(),
        entry,
        "compensating_command",
        "no policy declares it, so an undo would be denied");
    when(
        rule.undoCommand() != null
            && rules.rule(rule.undoCommand()).filter(Rule::readOnly).isPresent(),
        entry,
        "compensating_command",
        "its policy is read_only, and an action that changes nothing cannot undo another");
    when(
        rule.readOnly() && rule.anyCost().isPresent(),
        entry,
        "read_only",
        "the action has a cost, and an agent may repeat a read that is in doubt, and so pay twice");
    for (Parameter unlisted : rule.bounds().unlisted()) {
      when(
          true,
          entry,
          "bounds",
          quote(unlisted.name())
              + " is under neither required nor optional, so its bound applies only to an action that has it");
    }
    PermitSettings permitSettings = rule.permitSettings();
    when(
        permitSettings.permitType() != null && permitSettings.audience() == null,
        entry,
        "bound_permit_action_type",
        "there is no present_bound for the permit's audience, so every action is denied");
    when(
        permitSettings.permitType() != null
            && (capsMoney || limits.stream().anyMatch(Limit::isMoney))
            && permitSettings.confirmedBy().isEmpty(),
        entry,
        "bound_permit_action_type",
        "there is no confirmed_by, so only an admin can release the money of a permit that was not used");
  }

  private void currencies(Rule rule, Setting entry, boolean capsMoney, List<Limit> limits) {
    Cost cost = rule.anyCost().orElse(null);
    String fixed = cost == null ? null : cost.currency();
    when(
        capsMoney && cost != null && !Money.EURO.equals(fixed),
        entry,
        "cost",
        "a euro cap applies, so an action in any other currency is denied as cost_unknown");
    Map<String, String> settingByCode =
        new TreeMap<>(fixed == null ? Map.of() : Map.of(fixed, "cost"));
    for (Limit limit : limits.stream().filter(Limit::isMoney).toList()) {
      thousands(entry, "limits", limit.most());
      limit
          .most()
          .keySet()
          .forEach(
              code ->
                  settingByCode.putIfAbsent(
                      code, rule.limits().contains(limit) ? "limits" : "effects"));
      when(
          cost == null,
          entry,
          "effects",
          "there is no cost, so wherever the limit "
              + quote(limit.fullName())
              + " applies the action is denied as cost_unknown");
      when(
          fixed != null && !limit.most().containsKey(fixed),
          entry,
          "limits",
          "the limit "
              + quote(limit.fullName())
              + " does not list "
              + fixed
              + ", so wherever it applies the action is denied as cost_unknown");
    }
    for (ApprovalRule approval : rule.approval()) {
      for (ApprovalCondition condition : approval.when()) {
        if (condition instanceof ApprovalCondition.CostAbove above) {
          above.thresholds().keySet().forEach(code -> settingByCode.putIfAbsent(code, "approval"));
          when(
              fixed != null && !above.thresholds().containsKey(fixed),
              entry,
              "approval",
              "cost_above does not list " + fixed + ", so it holds for every action");
        }
      }
    }
    // Only a warning, since the JDKs of two nodes may know different currencies.
    Currency.getAvailableCurrencies()
        .forEach(known -> settingByCode.remove(known.getCurrencyCode()));
    settingByCode.forEach(
        (code, setting) ->
            when(true, entry, setting, code + " is not a currency that ISO 4217 lists"));
  }

  private void minutes(Setting owner) {
    for (Setting limit : owner.member("limits").map(Setting::elements).orElse(List.of())) {
      String window = limit.required("window").string();
      if (LIKE_MONTHS.contains(window)) {
        int number = Integer.parseInt(window.replace("m", ""));
        when(
            true,
            limit,
            "window",
            "m means minutes; for months, write "
                + (number == 1 ? "month or " : "")
                + number * 30
                + "d, and if you mean minutes, write "
                + number * 60
                + "s");
      }
    }
  }

  private void condition(Rule rule, Setting entry, ApprovalCondition condition) {
    if (condition instanceof ApprovalCondition.Above above) {
      threshold(rule, entry, above.at(), above.threshold(), "");
    } else if (condition instanceof ApprovalCondition.CostAbove above) {
      Cost cost = rule.anyCost().orElseThrow();
      thousands(entry, "approval", above.thresholds());
      above
          .thresholds()
          .forEach((code, amount) -> threshold(rule, entry, cost.at(), amount, ' ' + code));
    } else if (condition instanceof ApprovalCondition.Listed listed && listed.oneOf()) {
      for (String value : listed.values()) {
        when(
            CODES.matcher(value).matches(),
            entry,
            "approval",
            "under one_of, " + quote(value) + " is one value; write several as [a, b]");
      }
    }
  }

  private void threshold(
      Rule rule, Setting entry, Parameter at, BigDecimal threshold, String unit) {
    rule.bounds()
        .numeric()
        .forEach(
            (bounded, range) ->
                when(
                    bounded.path().equals(at.path())
                        && range.max() != null
                        && range.max().compareTo(threshold) <= 0,
                    entry,
                    "approval",
                    "the bounds let "
                        + quote(at.name())
                        + " be no more than the threshold of "
                        + Amounts.text(threshold)
                        + unit
                        + ", so that never asks a person"));
  }

  /**
   * A dash before {@code from} makes it an entry of its own, and leaves the one above open to
   * anyone.
   */
  private void splitEntries(Setting entry) {
    List<Setting> entries = entry.member("approval").map(Setting::elements).orElse(List.of());
    for (int i = 1; i < entries.size(); i++) {
      Set<String> above = entries.get(i - 1).members().keySet();
      Set<String> own = entries.get(i).members().keySet();
      when(
          above.contains("when") && !own.isEmpty() && Collections.disjoint(above, own),
          entries.get(i),
          "when",
          "this entry has no when, so it holds for every action; if it belongs to the entry above, remove its dash, and otherwise put it first");
    }
  }

  /** Compares the codes that the bounds allow with those that can pass. */
  private void allowedCurrencies(Rule rule, Setting entry, List<Limit> limits) {
    Parameter at = rule.cost() == null ? null : rule.cost().currencyAt();
    rule.bounds()
        .choices()
        .forEach(
            (parameter, codes) -> {
              for (String code :
                  at != null && parameter.path().equals(at.path()) ? codes : Set.<String>of()) {
                when(
                    !Money.isCurrency(code),
                    entry,
                    "bounds",
                    quote(code) + " is not a currency's code in capitals, so its cost is unknown");
                for (Limit limit : limits) {
                  when(
                      Money.isCurrency(code) && limit.isMoney() && !limit.most().containsKey(code),
                      entry,
                      "bounds",
                      "the limit "
                          + quote(limit.fullName())
                          + " does not list "
                          + code
                          + ", so an action in it is denied as cost_unknown");
                }
              }
            });
  }

  /** Much of Europe writes fifty thousand as 50.000. */
  private void thousands(Setting entry, String setting, Map<String, BigDecimal> amounts) {
    for (Currency currency : Currency.getAvailableCurrencies()) {
      BigDecimal amount = amounts.get(currency.getCurrencyCode());
      if (amount != null
          && amount.scale() == 3
          && amount.compareTo(BigDecimal.ONE) >= 0
          && currency.getDefaultFractionDigits() < 3) {
        when(
            true,
            entry,
            setting,
            amount.toPlainString()
                + " means "
                + new Money(amount, currency.getCurrencyCode())
                + "; write thousands with no separator");
      }
    }
  }

  private void when(boolean holds, Setting owner, String setting, String warning) {
    if (holds) {
      found.add(Objects.toString(owner.member(setting).orElse(owner).fault(warning).getMessage()));
    }
  }
}
