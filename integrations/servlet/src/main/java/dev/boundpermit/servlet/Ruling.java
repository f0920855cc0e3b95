package dev.boundpermit.servlet;

import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.http.CheckResult;
import java.time.Duration;
import java.util.Optional;

/**
 * What the filter made of a request. Each of its words comes from a fixed set, so it can tag a
 * metric. Immutable.
 */
public final class Ruling {
  private final CheckResult result;

  Ruling(CheckResult result) {
    this.result = result;
  }

  /**
   * Returns {@code verified}, {@code repeat}, {@code refused} or {@code could-not-check}; {@code
   * close}, whatever its answer; {@code exempt}; {@code unchecked} if it never reached the
   * verifier, as with a body past the limit; or, in report-only mode, {@code would-pass}.
   */
  public String outcome() {
    return result.outcome();
  }

  /** Returns the step that failed. */
  public Optional<Step> step() {
    return result.step();
  }

  /**
   * Returns the refusal's reason, the dependency that did not answer, why it went unchecked, or the
   * outcome with which a close was answered.
   */
  public Optional<String> reason() {
    return result.reason();
  }

  /** Returns the verifier's verdict, if it gave one. Its texts are not fit to tag a metric. */
  public Optional<Verdict> verdict() {
    return result.verdict();
  }

  /** Returns how long the verifier took. */
  public Duration elapsed() {
    return result.elapsed();
  }

  @Override
  public String toString() {
    return result.toString();
  }
}
