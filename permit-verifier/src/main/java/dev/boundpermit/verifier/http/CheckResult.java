package dev.boundpermit.verifier.http;

import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.Verdict;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the gate made of a request. Each of its words comes from a fixed set, so it can tag a
 * metric. Immutable.
 */
public final class CheckResult {
  private final String outcome;
  private final @Nullable Step step;
  private final @Nullable String reason;
  private final Duration elapsed;
  private final @Nullable Verdict verdict;

  CheckResult(String outcome, @Nullable Step step, @Nullable String reason, Duration elapsed) {
    this(outcome, step, reason, elapsed, null);
  }

  private CheckResult(
      String outcome,
      @Nullable Step step,
      @Nullable String reason,
      Duration elapsed,
      @Nullable Verdict verdict) {
    this.verdict = verdict;
    this.outcome = outcome;
    this.step = step;
    this.reason = reason;
    this.elapsed = elapsed;
  }

  /**
   * Returns {@code verified}, {@code repeat}, {@code refused} or {@code could-not-check}; {@code
   * close}, whatever its answer; {@code exempt}; {@code unchecked} if it never reached the
   * verifier, as with a body past the limit; or, in report-only mode, {@code would-pass}.
   */
  public String outcome() {
    return outcome;
  }

  /** Returns the step that failed. */
  public Optional<Step> step() {
    return Optional.ofNullable(step);
  }

  /**
   * Returns the refusal's reason, the dependency that did not answer, why it went unchecked, or the
   * outcome with which a close was answered.
   */
  public Optional<String> reason() {
    return Optional.ofNullable(reason);
  }

  /** Returns the verifier's verdict, if it gave one. Its texts are not fit to tag a metric. */
  public Optional<Verdict> verdict() {
    return Optional.ofNullable(verdict);
  }

  CheckResult with(@Nullable Verdict verdict) {
    return new CheckResult(outcome, step, reason, elapsed, verdict);
  }

  /** Returns how long the verifier took. */
  public Duration elapsed() {
    return elapsed;
  }

  @Override
  public String toString() {
    return outcome
        + (step == null ? "" : " " + step.number())
        + (reason == null ? "" : " " + reason);
  }
}
