package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerEntry;
import dev.boundpermit.decider.PastDecision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.studio.edit.PolicyData;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules of a version, in prose, and the action types that none of them declares. */
public record RulePages(Decider decider, History history) {
  private static final int MOST_UNDECLARED = 50;

  public List<Route> routes() {
    return List.of(Route.get("/rules", Route.PEOPLE, this::rules));
  }

  private Reply rules(Visit visit) {
    var unusedLag = history.refresh();
    PolicySet inForce = decider.versions().current();
    String wanted = visit.value("version");
    PolicySet policies =
        wanted.isEmpty() || wanted.equals(inForce.version())
            ? inForce
            : decider.versions().get(wanted);
    PolicyData data = PolicyData.of(policies);
    boolean showsUse = visit.has(Route.AUDITORS);
    List<Map<String, @Nullable Object>> undeclared =
        showsUse && policies.equals(inForce) ? undeclared(inForce) : List.of();
    return Reply.page(
        "rules",
        "Rules",
        "rules",
        "version",
        policies.version(),
        "shortVersion",
        DecisionIndex.shortVersion(policies.version()),
        "isInForce",
        policies.equals(inForce),
        "needsSecondAdmin",
        policies.needsSecondAdmin(),
        "hasUndeclared",
        !undeclared.isEmpty(),
        "undeclared",
        undeclared,
        "rules",
        policies.actionTypes().stream()
            .map(
                type -> {
                  Map<String, @Nullable Object> rule = inProse(policies, data, type);
                  rule.put("lines", data.yamlOf(type).lines().toList());
                  rule.put("decisions", Visit.link("/decisions", Map.of("action_type", type)));
                  rule.put("lastAsked", showsUse ? lastAsked(type) : null);
                  return rule;
                })
            .toList());
  }

  static Map<String, @Nullable Object> inProse(PolicySet policies, PolicyData data, String type) {
    Map<String, Object> rule = data.rule(type);
    Shown.Badge kind =
        switch (String.valueOf(rule.get("tier"))) {
          case "0" -> new Shown.Badge("Only recorded", "plain");
          case "3" -> new Shown.Badge("A person approves", "wary");
          default ->
              new Shown.Badge(
                  rule.containsKey("approval") ? "Automatic, with thresholds" : "Automatic",
                  "good");
        };
    return members(
        "type",
        type,
        "kind",
        kind,
        "isDryRun",
        Boolean.TRUE.equals(rule.get("dry_run")),
        "sentences",
        policies.inWords(type));
  }

  /** Returns the names of the parameters with which an action type was last asked for. */
  List<String> lastParameters(String type) {
    return history
        .index()
        .latest(Map.of(DecisionIndex.Column.ACTION_TYPE, type), Long.MAX_VALUE, 1)
        .stream()
        .flatMap(
            last ->
                decider
                    .ledger()
                    .entry(last.id())
                    .flatMap(LedgerEntry::decision)
                    .flatMap(PastDecision::request)
                    .stream())
        .flatMap(request -> request.params().keySet().stream())
        .filter(name -> name.matches("[\\w.-]{1,100}"))
        .limit(MOST_UNDECLARED)
        .toList();
  }

  private Shown.@Nullable Moment lastAsked(String type) {
    return history
        .index()
        .latest(Map.of(DecisionIndex.Column.ACTION_TYPE, type), Long.MAX_VALUE, 1)
        .stream()
        .findFirst()
        .map(decision -> Shown.time(decision.at()))
        .orElse(null);
  }

  /**
   * Returns the action types that agents have asked for, and that these policies do not declare.
   */
  List<Map<String, @Nullable Object>> undeclared(PolicySet policies) {
    Set<String> declared = Set.copyOf(policies.actionTypes());
    return history.index().undeclared(MOST_UNDECLARED).stream()
        .filter(asked -> !declared.contains(asked.actionType()))
        .map(
            asked ->
                members(
                    "type", asked.actionType(),
                    "query", Visit.link("", Map.of("action_type", asked.actionType())),
                    "requests", Shown.count(asked.requests(), "request"),
                    "last", history.index().find(asked.lastId()).map(Shown::decision).orElse(null)))
        .toList();
  }
}
