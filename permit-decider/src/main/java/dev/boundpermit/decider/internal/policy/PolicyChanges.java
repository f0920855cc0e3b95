package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.CanonicalJson;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What differs between two versions. */
public final class PolicyChanges {
  private final Rules before;
  private final Rules after;
  private final boolean removesALimit;

  public PolicyChanges(Rules before, Rules after) {
    this.before = before;
    this.after = after;
    removesALimit = !limitNames(after).containsAll(limitNames(before));
  }

  /**
   * Returns the changes in plain words. For each policy or effect that differs, one entry names it,
   * and the entries after that give each setting that differs.
   */
  public List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    for (String type : union(before.byType, after.byType)) {
      sentences.addAll(
          compare(
              "The policy " + Phrases.quoted(type),
              ", so its actions are denied",
              before.rule(type).map(PolicyStatements::of),
              after.rule(type).map(PolicyStatements::of)));
      sentences.addAll(
          PinChanges.sentences(
              before.rule(type).map(Rule::tool).orElse(null),
              after.rule(type).map(Rule::tool).orElse(null)));
    }
    for (String name : union(before.effects, after.effects)) {
      sentences.addAll(
          compare(
              "The effect " + Phrases.quoted(name),
              "",
              Optional.ofNullable(before.effects.get(name)).map(PolicyStatements::of),
              Optional.ofNullable(after.effects.get(name)).map(PolicyStatements::of)));
    }
    if (before.needsSecondAdmin() != after.needsSecondAdmin()) {
      sentences.add(
          "A ratification, or a change to who may approve, "
              + (after.needsSecondAdmin()
                  ? "needs a second admin from now on."
                  : "no longer needs a second admin."));
    }
    return sentences;
  }

  /** Returns the action types whose rule was changed or removed, or has an effect that was. */
  public List<String> changedTypes() {
    return before.byType.keySet().stream()
        .filter(type -> !governing(before, type).equals(governing(after, type)))
        .toList();
  }

  private static String governing(Rules rules, String type) {
    return rules
        .rule(type)
        .map(
            rule ->
                CanonicalJson.write(
                    List.of(
                        rule.json(),
                        rule.possibleEffects().stream()
                            .map(
                                name ->
                                    rules.declared(List.of(name)).stream()
                                        .map(Effect::json)
                                        .toList())
                            .toList())))
        .orElse("");
  }

  private List<String> compare(
      String subject,
      String whenRemoved,
      Optional<List<Statement>> old,
      Optional<List<Statement>> now) {
    List<String> sentences = new ArrayList<>();
    if (now.isEmpty()) {
      sentences.add(subject + " is removed" + whenRemoved + '.');
      old.orElseThrow().forEach(was -> sentences.add("It said that " + was.clause() + '.'));
    } else if (old.isEmpty()) {
      sentences.add(subject + " is new.");
      now.get().forEach(is -> sentences.add("It says that " + is.clause() + '.' + counters(is)));
    } else if (!old.equals(now)) {
      sentences.add(subject + " changes.");
      sentences.addAll(differences(old.get(), now.get()));
      sentences.addAll(reorderings(old.get(), now.get()));
    }
    return sentences;
  }

  private List<String> differences(List<Statement> old, List<Statement> now) {
    Map<String, Deque<Statement>> gone = new LinkedHashMap<>();
    for (Statement was : without(old, now)) {
      gone.computeIfAbsent(was.topic(), unused -> new ArrayDeque<>()).add(was);
    }
    List<String> sentences = new ArrayList<>();
    for (Statement is : without(now, old)) {
      Statement was = gone.getOrDefault(is.topic(), new ArrayDeque<>()).poll();
      sentences.add(
          "It now says that "
              + is.clause()
              + '.'
              + (was == null
                  ? counters(is)
                  : " Before, it said that " + was.clause() + '.' + counters(was, is)));
    }
    gone.values().stream()
        .flatMap(Deque::stream)
        .forEach(was -> sentences.add("It no longer says that " + was.clause() + '.'));
    return sentences;
  }

  /** Order decides only which reason a denial gives first, but it is part of a version. */
  private static List<String> reorderings(List<Statement> old, List<Statement> now) {
    Map<String, List<Statement>> were = byOrderedList(without(old, without(old, now)));
    List<String> sentences = new ArrayList<>();
    byOrderedList(without(now, without(now, old)))
        .forEach(
            (list, entries) -> {
              if (!entries.equals(were.get(list))) {
                sentences.add("Its " + list + " are now checked in another order.");
              }
            });
    return sentences;
  }

  private static Map<String, List<Statement>> byOrderedList(List<Statement> statements) {
    return statements.stream()
        .filter(statement -> statement.orderedList().isPresent())
        .collect(
            Collectors.groupingBy(
                statement -> statement.orderedList().orElseThrow(),
                TreeMap::new,
                Collectors.toList()));
  }

  /** Takes each of {@code others} out once, since a list may have two entries that say the same. */
  private static List<Statement> without(List<Statement> statements, List<Statement> others) {
    Map<Statement, Integer> toSkip = new HashMap<>();
    others.forEach(other -> toSkip.merge(other, 1, Integer::sum));
    List<Statement> left = new ArrayList<>();
    for (Statement statement : statements) {
      if (toSkip.merge(statement, -1, Integer::sum) < 0) {
        left.add(statement);
      }
    }
    return left;
  }

  /** Says what becomes of the counters of a limit that keeps its name and its place. */
  private static String counters(Statement was, Statement is) {
    if (is.counters() == null) {
      return "";
    }
    return is.counters().equals(was.counters())
        ? " Its counters are kept."
        : " This restarts its counters, so what it has counted so far no longer counts.";
  }

  /**
   * Says what becomes of the counters of a limit with a new name or place. Nothing records whether
   * it was renamed or moved, so this is said of each new limit that could have been.
   */
  private String counters(Statement is) {
    if (is.counters() == null || before.byType.isEmpty()) {
      return "";
    }
    return removesALimit
        ? " If it replaces a removed limit, this restarts the counters, so what that limit has counted no longer counts."
        : " It counts from now on.";
  }

  private static Set<List<String>> limitNames(Rules rules) {
    return rules.limits().stream()
        .map(limit -> List.of(limit.owner(), limit.name()))
        .collect(Collectors.toSet());
  }

  private static NavigableSet<String> union(Map<String, ?> one, Map<String, ?> other) {
    NavigableSet<String> names = new TreeSet<>(one.keySet());
    names.addAll(other.keySet());
    return names;
  }
}
