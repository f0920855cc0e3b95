package dev.boundpermit.cli.openapi;

import dev.boundpermit.verifier.trust.ActionType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A GET that the written files allow.
 *
 * @param madeUpValues how many of the path's segments are values that the API may not know
 */
public record SampleRead(String policy, String path, int madeUpValues) {
  static Optional<SampleRead> of(OpenOperation entry) {
    Layout layout = entry.layout();
    List<String> variables = layout.variables();
    if (!entry.operation().method().equals("GET")
        || layout.type().body() != ActionType.Body.NONE
        || layout.members().stream()
            .anyMatch(member -> member.required() && !variables.contains(member.name()))) {
      return Optional.empty();
    }
    List<String> values =
        variables.stream().map(variable -> value(variable, entry.bounds())).toList();
    return values.stream().allMatch(value -> value.matches("[\\w-][\\w.-]*"))
        ? Optional.of(
            new SampleRead(
                entry.operation().name(),
                entry.operation().path().spelled(values::get),
                values.size()))
        : Optional.empty();
  }

  private static String value(String variable, List<Bound> bounds) {
    Bound.Allowed allowed =
        bounds.stream()
            .filter(bound -> bound.place().equals(BoundsFinder.step(variable)))
            .map(Bound::allowed)
            .findFirst()
            .orElse(new Bound.Allowed(null, null, List.of()));
    BigDecimal one = BigDecimal.ONE;
    return allowed.choices().isEmpty()
        ? one.max(Objects.requireNonNullElse(allowed.min(), one))
            .min(Objects.requireNonNullElse(allowed.max(), AllowedValues.LOWEST.negate()))
            .toPlainString()
        : allowed.choices().get(0);
  }
}
