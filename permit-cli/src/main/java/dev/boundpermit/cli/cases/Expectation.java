package dev.boundpermit.cli.cases;

import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a step must give. Only the result is always there, and what is left out is not compared.
 *
 * @param result a decision, an approval's state, or {@link #REFUSED}
 * @param budget some members of a denial's {@code budget}, in the form that the decider sends
 * @param needs who must approve, each in words
 */
record Expectation(
    String result, @Nullable Reason reason, Map<String, String> budget, Set<String> needs) {
  /** The decider turned the call down, as it does a grant by someone who is not entitled. */
  static final String REFUSED = "refused";

  private static final List<String> DECISIONS =
      List.of("permitted", "denied", "proposed", "dry_run", "executed");
  private static final int LARGEST_COUNT = 100;

  static Expectation read(Setting expect, CasesFile.Call call, ZoneId zone) {
    if (call instanceof CasesFile.Answer answer) {
      return only(
          expect,
          answer.grants() ? List.of("pending", "granted", REFUSED) : List.of("denied", REFUSED));
    } else if (call instanceof CasesFile.Cancel) {
      return only(expect, List.of("cancelled", REFUSED));
    } else if (call instanceof CasesFile.Outcome) {
      return only(expect, List.of("executed", "failed", REFUSED));
    } else if (expect.isList() || expect.children("").isEmpty()) {
      return only(expect, DECISIONS);
    }
    expect.allowOnly("decision", "reason", "budget", "needs");
    return new Expectation(
        CaseValues.choice(expect.required("decision"), DECISIONS, Function.identity()),
        expect
            .member("reason")
            .map(reason -> CaseValues.choice(reason, List.of(Reason.values()), Reason::code))
            .orElse(null),
        expect.member("budget").map(budget -> budget(budget, zone)).orElse(Map.of()),
        expect.member("needs").map(Expectation::needs).orElse(Set.of()));
  }

  static Expectation only(String result) {
    return new Expectation(result, null, Map.of(), Set.of());
  }

  /** Returns everything about a decision that a step could have expected. */
  static Expectation of(Decision decision, List<Approval.Need> needs) {
    Map<String, String> budget = new LinkedHashMap<>();
    decision
        .budget()
        .ifPresent(
            known -> {
              budget.put("name", known.name());
              budget.put("dimension", known.dimension());
              budget.put("window", known.window());
              budget.put("limit", plain(known.limit()));
              budget.put("consumed", plain(known.consumed()));
              budget.put("remaining", plain(known.remaining()));
              budget.put("window_resets_at", known.resetsAt().toString());
            });
    Set<String> who = new LinkedHashSet<>();
    needs.forEach(need -> who.add(need(need.count(), need.from())));
    if (who.isEmpty() && decision.kind() == Decision.Kind.PROPOSED) {
      who.add(need(1, Optional.empty()));
    }
    return new Expectation(decision.kind().code(), decision.reason(), budget, who);
  }

  boolean isMetBy(Expectation actual) {
    return result.equals(actual.result)
        && (reason == null || reason == actual.reason)
        && actual.budget.entrySet().containsAll(budget.entrySet())
        && (needs.isEmpty() || needs.equals(actual.needs));
  }

  String inWords() {
    return result
        + (reason == null ? "" : " (" + reason.code() + ')')
        + (needs.isEmpty() ? "" : ", needing " + String.join(" and ", needs))
        + (budget.isEmpty()
            ? ""
            : budget.entrySet().stream()
                .map(member -> member.getKey() + ": " + member.getValue())
                .collect(Collectors.joining(", ", ", with the budget {", "}")));
  }

  private static Expectation only(Setting expect, List<String> results) {
    return only(CaseValues.choice(expect, results, Function.identity()));
  }

  private static Map<String, String> budget(Setting budget, ZoneId zone) {
    if (budget.children("").isEmpty()) {
      throw budget.expected(
          "some members of the budget, such as {name: payments.refund.customer, remaining: 0}");
    }
    budget.allowOnly(
        "name", "dimension", "window", "limit", "consumed", "remaining", "window_resets_at");
    Map<String, String> members = new LinkedHashMap<>();
    budget
        .members()
        .forEach(
            (name, value) ->
                members.put(
                    name,
                    switch (name) {
                      case "limit", "consumed", "remaining" -> plain(value.amount());
                      case "window_resets_at" -> CaseValues.time(value, zone).toString();
                      default -> value.string();
                    }));
    return members;
  }

  private static Set<String> needs(Setting needs) {
    Set<String> all = new LinkedHashSet<>();
    for (Setting need :
        CaseValues.nonEmptyList(needs, "entry, such as {count: 2, from: finance}")) {
      need.allowOnly("count", "from");
      all.add(
          need(
              need.member("count").map(count -> CaseValues.count(count, LARGEST_COUNT)).orElse(1),
              need.member("from").map(CaseValues::text)));
    }
    return all;
  }

  private static String need(int count, Optional<String> from) {
    return count
        + (count == 1 ? " approver" : " approvers")
        + from.map(" from "::concat).orElse("");
  }

  private static String plain(BigDecimal amount) {
    return amount.stripTrailingZeros().toPlainString();
  }
}
