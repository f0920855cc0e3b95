package dev.boundpermit.core;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Copies a caller's values into an action, refusing whatever two readers could read apart. */
final class ActionValues {
  private ActionValues() {}

  static Map<String, @Nullable Object> copyOf(Map<?, ?> members, int depth) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    Set<String> lowered = new HashSet<>();
    for (Map.Entry<?, ?> member : members.entrySet()) {
      if (!(member.getKey() instanceof String name)) {
        throw new FormatException("a member's name is not a string");
      }
      // Many JSON binders ignore case, and would pick one of the two.
      if (!lowered.add(Text.lowerAscii(name))) {
        throw new FormatException(
            "the name " + quote(name) + " is given twice, in different letter case");
      }
      copy.put(name, value(member.getValue(), depth + 1));
    }
    return Collections.unmodifiableMap(copy);
  }

  private static @Nullable Object value(@Nullable Object value, int depth) {
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof BigInteger) {
      return value;
    } else if (value instanceof BigDecimal decimal) {
      return exact(decimal);
    } else if (value instanceof Long || value instanceof Integer) {
      return BigInteger.valueOf(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return new BigDecimal(JsonNumbers.canonical(number));
    } else if (depth > JsonLimits.HIGHEST.depth()) {
      throw new FormatException("the action is nested deeper than " + JsonLimits.HIGHEST.depth());
    } else if (value instanceof Map<?, ?> members) {
      return copyOf(members, depth);
    } else if (value instanceof List<?> elements) {
      List<@Nullable Object> copy = new ArrayList<>(elements.size());
      for (Object element : elements) {
        copy.add(value(element, depth + 1));
      }
      return Collections.unmodifiableList(copy);
    }
    throw new FormatException("a " + value.getClass().getName() + " is not a JSON value");
  }

  /** Otherwise two amounts would share a digest. */
  private static BigDecimal exact(BigDecimal decimal) {
    String canonical = JsonNumbers.canonical(decimal.doubleValue());
    if (new BigDecimal(canonical).compareTo(decimal) != 0) {
      throw new FormatException(
          "the number " + decimal + " would be digested as " + canonical + "; send it as a string");
    }
    return decimal;
  }
}
