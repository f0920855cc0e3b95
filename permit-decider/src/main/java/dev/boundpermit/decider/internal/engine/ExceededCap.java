package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Cap;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cap that an action would have exceeded. A denial's row stores it as its {@code budget}.
 *
 * @param consumed how much is already counted in this day or month
 * @param resetsAt when the day or month ends
 */
record ExceededCap(Cap cap, BigDecimal consumed, Instant resetsAt) {
  /** Returns the denial's detail, for people to read. */
  String detail() {
    return quote(cap.name())
        + " has "
        + remaining()
        + " of "
        + Amounts.text(cap.limit())
        + ' '
        + dimension()
        + " left";
  }

  Map<String, @Nullable Object> json() {
    return JsonValues.members(
        "name",
        cap.name(),
        "dimension",
        dimension(),
        "limit",
        Amounts.text(cap.limit()),
        "remaining",
        remaining(),
        "window",
        cap.kind() == Cap.Kind.MONTH ? "month" : "day",
        "consumed",
        Amounts.text(consumed),
        "window_resets_at",
        resetsAt.toString());
  }

  private String remaining() {
    return Amounts.text(cap.limit().subtract(consumed).max(BigDecimal.ZERO));
  }

  private String dimension() {
    return cap.isMoney() ? "EUR" : "calls";
  }
}
