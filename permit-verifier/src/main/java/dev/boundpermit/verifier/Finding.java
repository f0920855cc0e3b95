package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.context.VerdictSummary;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The summary of a verdict that audit logs and recordings keep: its status, step and reason.
 * Immutable.
 */
public final class Finding {
  private final VerdictSummary summary;

  Finding(VerdictSummary summary) {
    this.summary = summary;
  }

  /** Summarizes a verdict. An empty one means that twelve steps held and the last was not run. */
  static VerdictSummary summarize(Optional<Verdict> verdict) {
    return verdict.map(Finding::summarize).orElse(VerdictSummary.WOULD_PASS);
  }

  private static VerdictSummary summarize(Verdict verdict) {
    return verdict.fold(
        verified -> VerdictSummary.VERIFIED,
        repeat -> VerdictSummary.REPEAT,
        refused -> new VerdictSummary("refused", refused.step().number(), refused.reason().code()),
        unchecked ->
            new VerdictSummary(
                "could-not-check",
                unchecked.step().map(Step::number).orElse(0),
                unchecked.dependency().code()));
  }

  /**
   * Returns {@code verified}, {@code repeat}, {@code refused} or {@code could-not-check}; or {@code
   * would-pass} if twelve steps held and the last was not run.
   */
  public String status() {
    return summary.status();
  }

  /** Returns the number of the step that decided. */
  public OptionalInt step() {
    return summary.step() == 0 ? OptionalInt.empty() : OptionalInt.of(summary.step());
  }

  /** Returns the code of a refusal's reason, or of the dependency that did not answer. */
  public Optional<String> reason() {
    return Optional.ofNullable(summary.reason());
  }

  /** Returns {@code status}, {@code step} and {@code reason}, as far as there are any. */
  public Map<String, Object> members() {
    return summary.members();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Finding that && summary.equals(that.summary);
  }

  @Override
  public int hashCode() {
    return summary.hashCode();
  }

  @Override
  public String toString() {
    String reason = summary.reason();
    int step = summary.step();
    return reason == null
        ? status()
        : status() + (step == 0 ? "" : " at step " + step) + " (" + Text.printable(reason) + ')';
  }
}
