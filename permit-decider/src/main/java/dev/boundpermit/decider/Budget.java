package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.time.Instant;

/** The cap that an action would have passed. Immutable. */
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

  /** Returns it as the service sends it. */
  public String toJson() {
    return JsonWriter.compact(fields.members());
  }

  @Override
  public String toString() {
    return toJson();
  }
}
