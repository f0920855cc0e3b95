package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.decider.internal.policy.PolicyChanges;
import dev.boundpermit.decider.internal.policy.PolicyReader;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of the policies. Immutable; two are equal when their versions are. */
public final class PolicySet {
  final Rules rules;

  PolicySet(Rules rules) {
    this.rules = rules;
  }

  /**
   * Reads a policy file, or a {@linkplain #snapshot snapshot}. The snapshot of an earlier version
   * is read even if it has a rule that would have no effect, so that its receipt can be checked.
   * Such a version cannot be put in force.
   *
   * @throws IllegalArgumentException naming the first line that is refused; {@link PolicyCheck}
   *     lists them all
   */
  public static PolicySet load(Path file) throws IOException {
    return SavedFiles.parseText(file, Rules.MAX_SIZE, PolicySet::parse);
  }

  /** Does what {@link #load} does, for YAML text. */
  public static PolicySet parse(String yaml) {
    PolicyCheck check = PolicyCheck.of(yaml);
    int more = check.refusals().size() - 1;
    return check
        .policies()
        .or(() -> PolicyReader.readSnapshot(yaml).map(PolicySet::new))
        .orElseThrow(
            () ->
                new FormatException(
                    check.refusals().get(0) + (more > 0 ? " (and " + more + " more)" : "")));
  }

  /** Returns the SHA-256 of the snapshot, in hex. */
  public String version() {
    return rules.version();
  }

  /**
   * Returns the policies in canonical form, as one line of JSON. Files that differ only in
   * comments, layout or the way that values are written have the same snapshot.
   */
  public String snapshot() {
    return rules.snapshot();
  }

  /** Returns the action types that have a policy, sorted. */
  public List<String> actionTypes() {
    return rules.all().stream().map(Rule::type).toList();
  }

  /**
   * Says in plain sentences what the policy of an action type demands, with its effects. It is
   * empty if there is no such policy. The wording may change.
   */
  public List<String> inWords(String actionType) {
    return List.copyOf(rules.inWords(actionType));
  }

  /** Tells whether two admins must ask for a ratification while these policies are in force. */
  public boolean needsSecondAdmin() {
    return rules.needsSecondAdmin();
  }

  /** Says in plain sentences how this differs from an earlier version. The wording may change. */
  public List<String> changesFrom(PolicySet earlier) {
    return List.copyOf(new PolicyChanges(earlier.rules, rules).sentences());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PolicySet that && version().equals(that.version());
  }

  @Override
  public int hashCode() {
    return version().hashCode();
  }

  @Override
  public String toString() {
    return "PolicySet[" + version() + ']';
  }
}
