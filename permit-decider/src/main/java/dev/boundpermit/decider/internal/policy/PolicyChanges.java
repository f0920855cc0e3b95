package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What differs between two versions. */
public record PolicyChanges(Rules before, Rules after) {
  /** Returns a sentence for each rule and each effect that changed. */
  public List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    compare(
        "The rule ", "is denied from now on", before.byType, after.byType, Rule::json, sentences);
    compare(
        "The effect ",
        "limits nothing from now on",
        before.effects,
        after.effects,
        Effect::json,
        sentences);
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

  private static <T> void compare(
      String subject,
      String whenGone,
      Map<String, T> before,
      Map<String, T> after,
      Function<T, Map<String, @Nullable Object>> json,
      List<String> sentences) {
    for (String name : union(before, after)) {
      T old = before.get(name);
      T now = after.get(name);
      if (now == null) {
        sentences.add(subject + quote(name) + " is removed, and " + whenGone + '.');
        continue;
      }
      Map<String, String> were = old == null ? Map.of() : flat("", json.apply(old));
      Map<String, String> are = flat("", json.apply(now));
      String clauses =
          union(were, are).stream()
              .filter(
                  setting ->
                      !setting.equals("action_type")
                          && !Objects.equals(were.get(setting), are.get(setting)))
              .map(setting -> clause(Text.printable(setting), were.get(setting), are.get(setting)))
              .collect(Collectors.joining("; "));
      if (!clauses.isEmpty()) {
        sentences.add(
            subject + quote(name) + (old == null ? " is new: " : " changes: ") + clauses + '.');
      }
    }
  }

  private static String clause(String setting, @Nullable String was, @Nullable String is) {
    if (is == null) {
      return setting + " is no longer set (it was " + was + ')';
    }
    return setting + (was == null ? " is " + is : " goes from " + was + " to " + is);
  }

  /**
   * Names each value by its path. A dot in a parameter's name is quoted, so no two paths are alike.
   */
  private static Map<String, String> flat(String prefix, Map<String, @Nullable Object> members) {
    Map<String, String> flat = new HashMap<>();
    members.forEach(
        (name, value) -> {
          String path = prefix + (name.matches("[\\w-]+") ? name : JsonWriter.compact(name));
          Map<String, @Nullable Object> inner = StrictJson.asObject(value);
          if (inner == null || inner.isEmpty()) {
            flat.put(path, JsonWriter.ascii(CanonicalJson.write(value)));
          } else {
            flat.putAll(flat(path + '.', inner));
          }
        });
    return flat;
  }

  private static NavigableSet<String> union(Map<String, ?> one, Map<String, ?> other) {
    NavigableSet<String> names = new TreeSet<>(one.keySet());
    names.addAll(other.keySet());
    return names;
  }
}
