package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Cap;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cap that an action would have passed. Immutable. */
public final class Budget {
  private final Fields fields;

  Budget(Fields fields) {
    this.fields = fields;
  }

  static Budget of(Cap cap, BigDecimal consumed, Instant resetsAt) {
    return new Budget(
        new Fields(
            JsonValues.members(
                "name", cap.name(),
                "dimension", cap.isMoney() ? "EUR" : "calls",
                "limit", Amounts.text(cap.limit()),
                "remaining", Amounts.text(cap.limit().subtract(consumed).max(BigDecimal.ZERO)),
                "window", cap.kind() == Cap.Kind.MONTH ? "month" : "day",
                "consumed", Amounts.text(consumed),
                "window_resets_at", resetsAt.toString())));
  }

  /** Returns its name, such as {@code payments.transfer.eur_day} or {@code effect:money.rate}. */
  public String name() {
    return fields.string("name");
  }

  /** Returns {@code EUR} or {@code calls}. */
  public String dimension() {
    return fields.string("dimension");
  }

  /** Returns {@code day} or {@code month}. */
  public String window() {
    return fields.string("window");
  }

  /** Returns the cap. */
  public BigDecimal limit() {
    return new BigDecimal(fields.string("limit"));
  }

  /** Returns what is settled or held in this window. */
  public BigDecimal consumed() {
    return new BigDecimal(fields.string("consumed"));
  }

  /** Returns what is left. */
  public BigDecimal remaining() {
    return new BigDecimal(fields.string("remaining"));
  }

  /** Returns when the next window starts. */
  public Instant resetsAt() {
    return fields.instant("window_resets_at");
  }

  Map<String, @Nullable Object> json() {
    return fields.members();
  }

  /** Returns it as the service sends it. */
  public String toJson() {
    return JsonWriter.compact(json());
  }

  @Override
  public String toString() {
    return toJson();
  }
}
