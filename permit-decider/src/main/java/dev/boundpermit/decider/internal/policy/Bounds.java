package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an action's parameters may be. */
public record Bounds(
    NavigableSet<String> required,
    NavigableMap<String, Range> numeric,
    NavigableMap<String, NavigableSet<String>> choices,
    boolean strict) {
  /** Both ends are included. */
  public record Range(@Nullable BigDecimal min, @Nullable BigDecimal max) {
    Optional<String> fault(@Nullable Object value) {
      BigDecimal amount = Amounts.of(value).orElse(null);
      if (amount == null) {
        return Optional.of("must be a number, or a string such as \"12.50\"");
      } else if (min != null && amount.compareTo(min) < 0) {
        return Optional.of("is below " + Amounts.text(min));
      }
      return max != null && amount.compareTo(max) > 0
          ? Optional.of("is above " + Amounts.text(max))
          : Optional.empty();
    }
  }

  /** Says why parameters are outside the bounds, if they are. */
  public Optional<String> fault(Map<String, @Nullable Object> params) {
    for (String name : required) {
      if (!params.containsKey(name)) {
        return about(name, "is missing");
      }
    }
    for (String name : params.keySet()) {
      if (!admits(name)) {
        return about(name, "is not one that the bounds name");
      }
    }
    for (Map.Entry<String, Range> range : numeric.entrySet()) {
      Optional<String> fault = range.getValue().fault(params.get(range.getKey()));
      if (params.containsKey(range.getKey()) && fault.isPresent()) {
        return about(range.getKey(), fault.get());
      }
    }
    for (Map.Entry<String, NavigableSet<String>> allowed : choices.entrySet()) {
      if (!(params.get(allowed.getKey()) instanceof String value
          && allowed.getValue().contains(value))) {
        return about(
            allowed.getKey(),
            "must be one of " + JsonWriter.brief(List.copyOf(allowed.getValue())));
      }
    }
    return Optional.empty();
  }

  boolean admits(String name) {
    return !strict
        || required.contains(name)
        || numeric.containsKey(name)
        || choices.containsKey(name);
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "required", List.copyOf(required),
        "numeric",
            Snapshots.each(numeric, range -> Snapshots.object("min", range.min, "max", range.max)),
        "enum", Snapshots.each(choices, List::copyOf),
        "strict_params", strict);
  }

  private static Optional<String> about(String name, String fault) {
    return Optional.of("the parameter " + quote(name) + ' ' + fault);
  }
}
