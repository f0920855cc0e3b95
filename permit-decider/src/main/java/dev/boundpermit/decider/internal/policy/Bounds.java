package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an action's parameters may be. */
public record Bounds(
    NavigableSet<Parameter> required,
    NavigableSet<Parameter> optional,
    NavigableMap<Parameter, Range> numeric,
    NavigableMap<Parameter, NavigableSet<String>> choices,
    boolean strict) {
  static final Bounds NO_PARAMETERS =
      new Bounds(new TreeSet<>(), new TreeSet<>(), new TreeMap<>(), new TreeMap<>(), true);

  /** Both ends are included. With a max of 0 or more, the min is 0 unless it is given. */
  public record Range(@Nullable BigDecimal min, @Nullable BigDecimal max) {
    Optional<String> fault(@Nullable Object value) {
      BigDecimal amount = Amounts.of(value).orElse(null);
      if (amount == null) {
        return Optional.of("must be a number, or a string such as \"12.50\"");
      } else if (min != null && amount.compareTo(min) < 0) {
        return Optional.of("is below " + Amounts.text(min));
      } else if (min == null && max != null && max.signum() >= 0 && amount.signum() < 0) {
        return Optional.of("is below 0");
      }
      return max != null && amount.compareTo(max) > 0
          ? Optional.of("is above " + Amounts.text(max))
          : Optional.empty();
    }
  }

  /**
   * Says why parameters are outside the bounds, if they are. {@link ParameterTree} checks their
   * shape.
   */
  Optional<String> fault(Map<String, @Nullable Object> params) {
    for (Parameter parameter : required) {
      if (parameter.valueIn(params) == null) {
        return about(parameter, parameter.isIn(params) ? "must not be null" : "is missing");
      }
    }
    for (Map.Entry<Parameter, Range> range : numeric.entrySet()) {
      Optional<String> fault = range.getValue().fault(range.getKey().valueIn(params));
      if (range.getKey().isIn(params) && fault.isPresent()) {
        return about(range.getKey(), fault.get());
      }
    }
    for (Map.Entry<Parameter, NavigableSet<String>> allowed : choices.entrySet()) {
      if (!(allowed.getKey().valueIn(params) instanceof String value
          && allowed.getValue().contains(value))) {
        return about(
            allowed.getKey(),
            "must be one of " + JsonWriter.brief(List.copyOf(allowed.getValue())));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the parameters that have a numeric bound but are listed as neither required nor
   * optional.
   */
  List<Parameter> unlisted() {
    Set<List<String>> listed =
        Stream.concat(required.stream(), optional.stream())
            .map(Parameter::path)
            .collect(Collectors.toSet());
    return numeric.keySet().stream().filter(bounded -> !listed.contains(bounded.path())).toList();
  }

  /** Returns a required parameter with no bound, of which {@code unlisted} may be a misspelling. */
  Optional<Parameter> meantBy(Parameter unlisted) {
    return required.stream()
        .filter(unlisted::resembles)
        .filter(other -> !other.isAmong(numeric.keySet()) && !other.isAmong(choices.keySet()))
        .findFirst();
  }

  List<Parameter> named() {
    return Stream.of(required, optional, numeric.keySet(), choices.keySet())
        .flatMap(Set::stream)
        .toList();
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "required", required.stream().map(Parameter::name).toList(),
        "optional", optional.stream().map(Parameter::name).toList(),
        "numeric", byName(numeric, range -> Snapshots.object("min", range.min, "max", range.max)),
        "enum", byName(choices, List::copyOf),
        "strict_params", strict);
  }

  static Optional<String> about(Parameter parameter, String fault) {
    return Optional.of("the parameter " + quote(parameter.name()) + ' ' + fault);
  }

  private static <T> Map<String, Object> byName(Map<Parameter, T> all, Function<T, Object> json) {
    Map<String, Object> members = new TreeMap<>();
    all.forEach((parameter, value) -> members.put(parameter.name(), json.apply(value)));
    return members;
  }
}
