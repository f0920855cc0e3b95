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
  /**
   * @param before the sentences that only the old rule has
   * @param after those that only the new one has
   * @param same those that both have
   */
  record ChangedRule(
      String type,
      Shown.Badge change,
      List<String> before,
      List<String> after,
      List<String> same,
      boolean isNew,
      boolean isRemoved) {}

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
        List<String> added = without(after, before);
        rules.add(
            new ChangedRule(
                type,
                change,
                without(before, after),
                added,
                without(after, added),
                before.isEmpty(),
                after.isEmpty()));
      }
    }
    return new RuleChanges(!old.equals(now), now.changesFrom(old), rules);
  }

  private static List<String> without(List<String> own, List<String> other) {
    Set<String> others = Set.copyOf(other);
    return own.stream().filter(sentence -> !others.contains(sentence)).toList();
  }
}
