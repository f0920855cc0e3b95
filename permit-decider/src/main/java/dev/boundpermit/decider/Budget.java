package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A cap or a limit, and how much of it is used. Immutable. */
public final class Budget {
  private final Fields fields;

  Budget(Fields fields) {
    this.fields = fields;
  }

  /**
   * Returns its name, such as {@code payments.transfer.eur_day} or {@code effect:money.rate}. A
   * limit's ends in the name that the policy gives it.
   */
  public String name() {
    return fields.string("name");
  }

  /**
   * Returns the caller and the values that this counter is for, by their entries in the limit's
   * {@code per}. Values are in the form that all their spellings share.
   */
  public Map<String, String> per() {
    Map<String, String> per = new LinkedHashMap<>();
    if (fields.has("per")) {
      fields.object("per").members().forEach((name, value) -> per.put(name, String.valueOf(value)));
    }
    return Collections.unmodifiableMap(per);
  }

  /** Returns a currency's code, or {@code calls}. */
  public String dimension() {
    return fields.string("dimension");
  }

  /** Returns {@code day}, {@code month}, or a rolling span such as {@code 30d}. */
  public String window() {
    return fields.string("window");
  }

  /** Returns the most that it allows. */
  public BigDecimal limit() {
    return new BigDecimal(fields.string("limit"));
  }

  /** Returns how much is spent or reserved in the current window. */
  public BigDecimal consumed() {
    return new BigDecimal(fields.string("consumed"));
  }

  /** Returns what is left. */
  public BigDecimal remaining() {
    return new BigDecimal(fields.string("remaining"));
  }

  /**
   * Returns when the next day or month starts. For a rolling window it is when there is room again:
   * for the denied action in a denial, and otherwise for more than is left now.
   */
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
