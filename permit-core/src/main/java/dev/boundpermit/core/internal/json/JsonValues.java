package dev.boundpermit.core.internal.json;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a caller's values in as those of {@link StrictJson}. */
public final class JsonValues {
  private JsonValues() {}

  /** Returns an object with these names and values, in this order. */
  public static Map<String, @Nullable Object> members(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put((String) requireNonNull(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return members;
  }

  /** Returns a copy that is unmodifiable at every depth. */
  public static Map<String, @Nullable Object> frozen(Map<?, ?> members) {
    return frozen(members, 1);
  }

  public static int within(int depth) {
    if (depth > JsonLimits.HIGHEST.depth()) {
      throw new FormatException("the JSON is nested deeper than " + JsonLimits.HIGHEST.depth());
    }
    return depth;
  }

  /**
   * Tells whether the reader has already seen that a container at this depth has no twin names, no
   * decimal, and nothing too deep. False proves nothing.
   */
  public static boolean isKnownToBeSimple(@Nullable Object value, int depth) {
    return depth + JsonScanner.SIMPLE_DEPTH <= JsonLimits.HIGHEST.depth()
        && ((value instanceof LazyObject object && object.index.has(object.token, JsonIndex.SIMPLE))
            || (value instanceof LazyArray array
                && array.index.has(array.token, JsonIndex.SIMPLE)));
  }

  /** Refuses a decimal that canonical JSON would round, since two amounts would share a digest. */
  public static void requireExact(BigDecimal decimal) {
    String canonical = JsonNumbers.canonical(decimal.doubleValue());
    if (new BigDecimal(canonical).compareTo(decimal) != 0) {
      throw new FormatException(
          "the number " + decimal + " would be digested as " + canonical + "; send it as a string");
    }
  }

  /** Throws if a reader with these limits would refuse the value's canonical JSON. */
  public static void requireWithin(@Nullable Object value, JsonLimits limits) {
    requireWithin(value, limits, 1);
  }

  private static void requireWithin(@Nullable Object value, JsonLimits limits, int depth) {
    if (value instanceof Number) {
      boolean isShort =
          value instanceof BigInteger integer && integer.bitLength() < limits.numberSize();
      if (!isShort) {
        var unused = JsonNumbers.parse(CanonicalJson.write(value), limits.numberSize());
      }
    } else if (value instanceof String) {
      return;
    } else if (depth > limits.depth() && (value instanceof Map || value instanceof List)) {
      throw new FormatException("the JSON is nested deeper than " + limits.depth());
    } else if (value instanceof Map<?, ?> members) {
      members.forEach((name, member) -> requireWithin(member, limits, depth + 1));
    } else if (value instanceof List<?> elements) {
      elements.forEach(element -> requireWithin(element, limits, depth + 1));
    }
  }

  /** Visits each number in a value. */
  public static void eachNumber(@Nullable Object value, Consumer<Number> visitor) {
    if (value instanceof String) {
      return;
    } else if (value instanceof Map<?, ?> members) {
      members.forEach((name, member) -> eachNumber(member, visitor));
    } else if (value instanceof List<?> elements) {
      elements.forEach(element -> eachNumber(element, visitor));
    } else if (value instanceof Number number) {
      visitor.accept(number);
    }
  }

  private static Map<String, @Nullable Object> frozen(Map<?, ?> members, int depth) {
    if (members instanceof JsonObject already) {
      return already;
    } else if (members instanceof LazyObject already) {
      return already;
    }
    JsonObject.Builder copy = new JsonObject.Builder();
    members.forEach(
        (key, value) -> {
          if (!(key instanceof String name)) {
            throw new FormatException("a member's name is not a string");
          }
          copy.add(copy.unused(name), frozenValue(value, depth + 1));
        });
    return copy.build();
  }

  private static @Nullable Object frozenValue(@Nullable Object value, int depth) {
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof BigInteger
        || value instanceof BigDecimal
        || value instanceof LazyArray) {
      return value;
    } else if (value instanceof Long || value instanceof Integer) {
      return BigInteger.valueOf(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return new BigDecimal(JsonNumbers.canonical(number));
    } else if (value instanceof Map<?, ?> members) {
      return frozen(members, within(depth));
    } else if (value instanceof List<?> elements) {
      int inner = within(depth) + 1;
      return elements.stream().map(element -> frozenValue(element, inner)).toList();
    }
    throw new FormatException("a " + value.getClass().getName() + " is not a JSON value");
  }
}
