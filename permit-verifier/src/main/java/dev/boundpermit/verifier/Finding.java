package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.Text;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A verdict in the few words that logs and recordings keep. Immutable. */
public final class Finding {
  static final Finding WOULD_PASS = new Finding("would-pass", 0, null);

  private final String status;
  private final int step;
  private final @Nullable String reason;

  private Finding(String status, int step, @Nullable String reason) {
    this.status = status;
    this.step = step;
    this.reason = reason;
  }

  static Finding of(Optional<Verdict> verdict) {
    return verdict.map(Finding::of).orElse(WOULD_PASS);
  }

  private static Finding of(Verdict verdict) {
    return verdict.fold(
        verified -> new Finding("verified", Step.CONSUME.number(), null),
        repeat -> new Finding("repeat", Step.CONSUME.number(), null),
        refused -> new Finding("refused", refused.step().number(), refused.reason().code()),
        unchecked ->
            new Finding(
                "could-not-check",
                unchecked.step().map(Step::number).orElse(0),
                unchecked.dependency().code()));
  }

  static Finding read(Fields fields) {
    long step = fields.has("step") ? fields.count("step") : 0;
    if (step > Step.CONSUME.number()) {
      throw fields.wrong("step", "from 1 to 13");
    }
    return new Finding(
        fields.oneOf(
            "status", List.of("verified", "repeat", "refused", "could-not-check", "would-pass")),
        (int) step,
        fields.optionalString("reason").orElse(null));
  }

  /**
   * Returns {@code verified}, {@code repeat}, {@code refused} or {@code could-not-check}; or {@code
   * would-pass} if twelve steps held and the last was not run.
   */
  public String status() {
    return status;
  }

  /** Returns the number of the step that decided. */
  public OptionalInt step() {
    return step == 0 ? OptionalInt.empty() : OptionalInt.of(step);
  }

  /** Returns the code of a refusal's reason, or of the dependency that did not answer. */
  public Optional<String> reason() {
    return Optional.ofNullable(reason);
  }

  /** Returns {@code status}, {@code step} and {@code reason}, as far as there are any. */
  public Map<String, Object> members() {
    Map<String, Object> members = new LinkedHashMap<>(Map.of("status", status));
    step().ifPresent(number -> members.put("step", number));
    reason().ifPresent(code -> members.put("reason", code));
    return Collections.unmodifiableMap(members);
  }

  /** Returns what the first twelve steps made of it. */
  Finding beforeConsume() {
    return step == Step.CONSUME.number() ? WOULD_PASS : this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Finding that
        && status.equals(that.status)
        && step == that.step
        && Objects.equals(reason, that.reason);
  }

  @Override
  public int hashCode() {
    return Objects.hash(status, step, reason);
  }

  @Override
  public String toString() {
    return reason == null
        ? status
        : status + (step == 0 ? "" : " at step " + step) + " (" + Text.printable(reason) + ')';
  }
}
