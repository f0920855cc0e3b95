package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.decider.internal.policy.PolicyReader;
import dev.boundpermit.decider.internal.policy.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The result of checking a policy file: its errors, its warnings and, if it has no errors, its
 * policies. Each message names its line. Immutable.
 */
public final class PolicyCheck {
  private final PolicyReader.Result result;

  private PolicyCheck(PolicyReader.Result result) {
    this.result = result;
  }

  /** Checks YAML text. */
  public static PolicyCheck of(String yaml) {
    return new PolicyCheck(PolicyReader.read(yaml));
  }

  /**
   * Checks a file.
   *
   * @throws IllegalArgumentException if it is not UTF-8, or is larger than 3 MiB
   */
  public static PolicyCheck of(Path file) throws IOException {
    return SavedFiles.parseText(file, Rules.MAX_SIZE, PolicyCheck::of);
  }

  /** Returns the errors that keep the file from being used. */
  public List<String> refusals() {
    return result.refusals();
  }

  /**
   * Returns warnings about rules that are valid but may not do what you expect. A file with errors
   * gets no warnings.
   */
  public List<String> warnings() {
    return result.warnings();
  }

  /** Returns the policies, unless something is refused. */
  public Optional<PolicySet> policies() {
    return Optional.ofNullable(result.rules()).map(PolicySet::new);
  }
}
