package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How much of one cap or limit is used. A denial's row stores it as its {@code budget}.
 *
 * @param resetsAt when the day or month ends, or when a rolling window has room again
 */
public record BudgetState(Ceiling ceiling, BigDecimal consumed, Instant resetsAt) {
  /** Says how much is left, for people to read. */
  static String left(Ceiling ceiling, BigDecimal consumed) {
    return quote(ceiling.name())
        + " has "
        + remaining(ceiling, consumed)
        + " of "
        + Amounts.text(ceiling.most())
        + ' '
        + ceiling.dimension()
        + " left"
        + (ceiling.per().isEmpty()
            ? ""
            : ceiling.per().entrySet().stream()
                .map(per -> quote(per.getValue()))
                .collect(Collectors.joining(" and ", " for ", "")));
  }

  public Map<String, @Nullable Object> json() {
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "name", ceiling.name(),
            "dimension", ceiling.dimension(),
            "limit", Amounts.text(ceiling.most()),
            "remaining", remaining(ceiling, consumed),
            "window", ceiling.window().text(),
            "consumed", Amounts.text(consumed),
            "window_resets_at", resetsAt.toString());
    if (!ceiling.per().isEmpty()) {
      members.put("per", ceiling.per());
    }
    return members;
  }

  private static String remaining(Ceiling ceiling, BigDecimal consumed) {
    return Amounts.text(ceiling.most().subtract(consumed).max(BigDecimal.ZERO));
  }
}
