package dev.boundpermit.cli.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The numbers that a schema allows. A null end is no end. */
record Range(@Nullable End min, @Nullable End max) {
  static final Range ALL = new Range(null, null);

  record End(BigDecimal value, boolean exclusive) {}

  private static final Comparator<End> AS_MIN =
      Comparator.comparing(End::value).thenComparing(End::exclusive);
  private static final Comparator<End> AS_MAX =
      Comparator.comparing(End::value, Comparator.reverseOrder()).thenComparing(End::exclusive);

  /** Reads both spellings of an exclusive end: the flag of 3.0, and the number of 3.1. */
  static Range of(JsonNode schema) {
    return new Range(
            end(schema.path("minimum"), schema.path("exclusiveMinimum").booleanValue()),
            end(schema.path("maximum"), schema.path("exclusiveMaximum").booleanValue()))
        .intersection(
            new Range(
                end(schema.path("exclusiveMinimum"), true),
                end(schema.path("exclusiveMaximum"), true)));
  }

  static Range only(JsonNode number) {
    return new Range(end(number, false), end(number, false));
  }

  Range intersection(Range other) {
    return new Range(tighter(min, other.min, AS_MIN), tighter(max, other.max, AS_MAX));
  }

  /** Returns the narrowest range that holds both. */
  Range span(Range other) {
    return new Range(looser(min, other.min, AS_MIN), looser(max, other.max, AS_MAX));
  }

  private static @Nullable End end(JsonNode value, boolean exclusive) {
    return value.isNumber() ? new End(value.decimalValue(), exclusive) : null;
  }

  private static @Nullable End tighter(
      @Nullable End one, @Nullable End other, Comparator<End> order) {
    return one == null || (other != null && order.compare(other, one) > 0) ? other : one;
  }

  private static @Nullable End looser(
      @Nullable End one, @Nullable End other, Comparator<End> order) {
    return one == null || other == null ? null : order.compare(other, one) < 0 ? other : one;
  }
}
