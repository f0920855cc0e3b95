package dev.boundpermit.core;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.TwinNames;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes a caller's values into an action, and refuses any that two parsers could read differently.
 */
final class ActionValues {
  private ActionValues() {}

  static Map<String, @Nullable Object> of(Map<?, ?> members) {
    Map<String, @Nullable Object> frozen = JsonValues.frozen(members);
    return requireOneMeaning(frozen, 1) ? respelled(frozen) : frozen;
  }

  /**
   * Otherwise an agent could choose a number's scale and class, which the digest does not cover.
   */
  private static Map<String, @Nullable Object> respelled(Map<?, ?> members) {
    JsonObject.Builder copy = new JsonObject.Builder();
    members.forEach((name, value) -> copy.add((String) name, respelledValue(value)));
    return copy.build();
  }

  private static @Nullable Object respelledValue(@Nullable Object value) {
    if (JsonValues.isKnownToBeSimple(value, 0)) {
      return value;
    } else if (value instanceof Map<?, ?> members) {
      return respelled(members);
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(ActionValues::respelledValue).toList();
    }
    return value instanceof BigDecimal decimal
        ? JsonNumbers.parse(
            JsonNumbers.canonical(decimal.doubleValue()), JsonLimits.HIGHEST.numberSize())
        : value;
  }

  /** Returns whether the value holds a decimal. */
  private static boolean requireOneMeaning(@Nullable Object value, int depth) {
    if (value instanceof BigDecimal decimal) {
      JsonValues.requireExact(decimal);
      return true;
    } else if (value instanceof String
        || value instanceof BigInteger
        || JsonValues.isKnownToBeSimple(value, depth)) {
      return false;
    }
    boolean hasDecimal = false;
    Map<String, @Nullable Object> members = StrictJson.asObject(value);
    if (members != null) {
      int inner = JsonValues.within(depth) + 1;
      String[] names = JsonObject.names(members);
      TwinNames.requireNone(names);
      for (String name : names) {
        hasDecimal |= requireOneMeaning(members.get(name), inner);
      }
    } else if (value instanceof List<?> elements) {
      int inner = JsonValues.within(depth) + 1;
      for (Object element : elements) {
        hasDecimal |= requireOneMeaning(element, inner);
      }
    }
    return hasDecimal;
  }
}
