package dev.boundpermit.cli.openapi;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A range or a list of strings that one value of an action must keep to.
 *
 * @param each the JSON Pointer to the array for whose elements it holds, if it is in one
 * @param at the JSON Pointer to the value, from the element if there is one
 * @param depth how many objects and arrays the value is in, the action included
 * @param required whether every action has the value
 * @param nullable whether the value, or one that it is in, may be null
 */
record Bound(
    @Nullable String each,
    String at,
    int depth,
    boolean required,
    boolean nullable,
    Allowed allowed) {
  /** Both ends are included. There are either ends or choices. */
  record Allowed(@Nullable BigDecimal min, @Nullable BigDecimal max, List<String> choices) {
    String rangeInYaml() {
      StringJoiner ends = new StringJoiner(", ");
      Optional.ofNullable(min).ifPresent(end -> ends.add("min: " + number(end)));
      Optional.ofNullable(max).ifPresent(end -> ends.add("max: " + number(end)));
      return ends.toString();
    }

    private static String number(BigDecimal number) {
      return number.compareTo(AllowedValues.LOWEST) == 0 ? "-1.0e+99" : number.toPlainString();
    }
  }

  /** Names the value for a person, with a star for each element. */
  String place() {
    return each == null ? at : each + "/*" + at;
  }
}
