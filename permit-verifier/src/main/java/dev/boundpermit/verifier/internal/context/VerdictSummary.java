package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.verifier.Step;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A verdict in the few words that audit events and recordings keep. It authorizes nothing.
 *
 * @param step the number of the step that decided, or 0 if none did
 * @param reason the code of a refusal's reason, or of the dependency that did not answer
 */
public record VerdictSummary(String status, int step, @Nullable String reason) {
  public static final VerdictSummary WOULD_PASS = new VerdictSummary("would-pass", 0, null);
  public static final VerdictSummary VERIFIED =
      new VerdictSummary("verified", Step.CONSUME.number(), null);
  public static final VerdictSummary REPEAT =
      new VerdictSummary("repeat", Step.CONSUME.number(), null);

  /** Reads what {@link #members} wrote. */
  public static VerdictSummary read(Fields fields) {
    long step = fields.has("step") ? fields.count("step") : 0;
    if (step > Step.CONSUME.number()) {
      throw fields.wrong("step", "from 1 to 13");
    }
    return new VerdictSummary(
        fields.oneOf(
            "status", List.of("verified", "repeat", "refused", "could-not-check", "would-pass")),
        (int) step,
        fields.optionalString("reason").orElse(null));
  }

  public Map<String, Object> members() {
    Map<String, Object> members = new LinkedHashMap<>(Map.of("status", status));
    if (step != 0) {
      members.put("step", step);
    }
    if (reason != null) {
      members.put("reason", reason);
    }
    return Collections.unmodifiableMap(members);
  }

  /** Returns what the first twelve steps alone would have answered. */
  public VerdictSummary beforeConsume() {
    return step == Step.CONSUME.number() ? WOULD_PASS : this;
  }
}
