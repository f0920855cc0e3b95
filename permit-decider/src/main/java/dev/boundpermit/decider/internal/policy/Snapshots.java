package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.JsonValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the parts of a snapshot. */
final class Snapshots {
  private Snapshots() {}

  /** Leaves out what is null or empty, so that a setting added later changes no earlier version. */
  static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> members = JsonValues.members(namesAndValues);
    members
        .values()
        .removeIf(value -> value == null || value.equals(List.of()) || value.equals(Map.of()));
    members.replaceAll(
        (name, value) ->
            value instanceof BigDecimal amount
                ? Amounts.text(amount)
                : value instanceof Integer whole ? BigInteger.valueOf(whole) : value);
    return members;
  }

  static <T> Map<String, Object> each(Map<String, T> named, Function<T, Object> json) {
    Map<String, Object> members = new TreeMap<>();
    named.forEach((name, value) -> members.put(name, json.apply(value)));
    return members;
  }
}
