package dev.boundpermit.server.studio.pages;

import dev.boundpermit.decider.PolicySet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How one version differs from another.
 *
 * @param sentences the decider's own account, which also covers effects and counters
 */
record RuleChanges(boolean hasAny, List<String> sentences, List<ChangedRule> rules) {
  record ChangedRule(String type, Shown.Badge change, List<Line> before, List<Line> after) {}

  record Line(String text, boolean differs) {}

  static RuleChanges between(PolicySet old, PolicySet now) {
    List<ChangedRule> rules = new ArrayList<>();
    for (String type :
        Stream.concat(old.actionTypes().stream(), now.actionTypes().stream())
            .distinct()
            .sorted()
            .toList()) {
      List<String> before = old.inWords(type);
      List<String> after = now.inWords(type);
      if (!before.equals(after)) {
        Shown.Badge change =
            before.isEmpty()
                ? new Shown.Badge("New", "good")
                : after.isEmpty()
                    ? new Shown.Badge("Removed", "bad")
                    : new Shown.Badge("Changed", "wary");
        rules.add(new ChangedRule(type, change, lines(before, after), lines(after, before)));
      }
    }
    return new RuleChanges(!old.equals(now), now.changesFrom(old), rules);
  }

  private static List<Line> lines(List<String> own, List<String> other) {
    Set<String> shared = Set.copyOf(other);
    return own.stream().map(sentence -> new Line(sentence, !shared.contains(sentence))).toList();
  }
}
