package dev.boundpermit.cli;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Holds {@link StrictJson} to {@link JacksonJsonReader}: the same refusals, values and actions. */
final class JsonAgreement {
  private static final String REFUSED = "refused";

  private JsonAgreement() {}

  /** Returns whether the input is an action. */
  static boolean require(byte[] input, JsonLimits limits) {
    String value = described(() -> JacksonJsonReader.read(input, limits, false));
    same(value, described(() -> StrictJson.value(input, limits)), input);
    same(value, described(() -> StrictJson.lazyValue(input, limits)), input);
    same(
        outcome(() -> CanonicalJson.write(JacksonJsonReader.read(input, limits, false))),
        outcome(() -> CanonicalJson.write(StrictJson.lazyValue(input, limits))),
        input);
    String action =
        outcome(
            () ->
                action(
                    withNoTwins(StrictJson.asObject(JacksonJsonReader.read(input, limits, true)))));
    same(action, outcome(() -> action(StrictJson.object(input, limits))), input);
    same(action, outcome(() -> action(StrictJson.lazyObject(input, limits))), input);
    return !action.equals(REFUSED);
  }

  private static String action(Map<String, Object> members) {
    Action action = Action.of(members);
    return action.toJson() + describe(action.members());
  }

  /** Compares each pair of names, with none of the short cuts that an action takes. */
  @CanIgnoreReturnValue
  private static <T> T withNoTwins(T value) {
    if (value instanceof Map<?, ?> members) {
      List<?> names = List.copyOf(members.keySet());
      for (int i = 0; i < names.size(); i++) {
        for (int j = 0; j < i; j++) {
          if (TwinNames.alike((String) names.get(i), (String) names.get(j))) {
            throw new FormatException("twins");
          }
        }
      }
      members.values().forEach(JsonAgreement::withNoTwins);
    } else if (value instanceof List<?> elements) {
      elements.forEach(JsonAgreement::withNoTwins);
    }
    return value;
  }

  /** A value that was accepted must not fail when it is built. */
  private static String described(Supplier<Object> reading) {
    Object value;
    try {
      value = reading.get();
    } catch (FormatException e) {
      return REFUSED;
    }
    try {
      return describe(value);
    } catch (FormatException e) {
      throw new AssertionError("a value failed after its text was accepted", e);
    }
  }

  /** Shows the order of members, and each number's class and scale. */
  private static String describe(Object value) {
    StringBuilder text = new StringBuilder();
    if (value instanceof Map<?, ?> members) {
      for (Object name : members.keySet()) {
        text.append(describe(name))
            .append(members.containsKey(name))
            .append(members.containsKey(name + "x"))
            .append(describe(members.get(name)));
      }
      return "{" + members.size() + text + '}';
    } else if (value instanceof List<?> elements) {
      elements.forEach(element -> text.append(describe(element)));
      return "[" + text + ']';
    }
    return value == null ? "null" : value.getClass().getSimpleName() + JsonWriter.compact(value);
  }

  private static String outcome(Supplier<String> reading) {
    try {
      return reading.get();
    } catch (FormatException e) {
      return REFUSED;
    }
  }

  private static void same(String expected, String found, byte[] input) {
    if (!expected.equals(found)) {
      throw new AssertionError(
          "expected "
              + expected
              + " but found "
              + found
              + " for "
              + HexFormat.of().formatHex(input));
    }
  }
}
