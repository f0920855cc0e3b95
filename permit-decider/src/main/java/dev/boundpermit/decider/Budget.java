package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.time.Instant;

/** The cap that an action would have exceeded, and how much of it is used. Immutable. */
public final class Budget {
  private final Fields fields;

  Budget(Fields fields) {
    this.fields = fields;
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

  /** Returns the most that the cap allows. */
  public BigDecimal limit() {
    return new BigDecimal(fields.string("limit"));
  }

  /** Returns how much is spent or reserved in this day or month. */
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

  /** Returns it as JSON, in the form that the decider's HTTP service sends. */
  public String toJson() {
    return JsonWriter.compact(fields.members());
  }

  @Override
  public String toString() {
    return toJson();
  }
}
