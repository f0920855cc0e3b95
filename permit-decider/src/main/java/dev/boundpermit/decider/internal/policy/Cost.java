package dev.boundpermit.decider.internal.policy;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an action's cost is in its parameters.
 *
 * @param currency the code of every action's currency, or null if {@code currencyAt} gives it
 */
public record Cost(Parameter at, @Nullable String currency, @Nullable Parameter currencyAt) {
  /** Returns the cost, unless its amount or its currency cannot be read. */
  public Optional<Money> of(Map<String, @Nullable Object> params) {
    return amount(params).flatMap(amount -> code(params).map(code -> new Money(amount, code)));
  }

  /** Says why {@link #of} finds no cost. */
  public String whyUnknown(Map<String, @Nullable Object> params) {
    return Bounds.about(
            amount(params).isEmpty() ? at : requireNonNull(currencyAt),
            amount(params).isEmpty()
                ? "is not an amount of 0 or more"
                : "is not a currency's code in capitals, such as USD")
        .orElseThrow();
  }

  List<Parameter> parameters() {
    return currencyAt == null ? List.of(at) : List.of(at, currencyAt);
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "at",
        at.name(),
        "currency",
        currency,
        "currency_at",
        currencyAt == null ? null : currencyAt.name());
  }

  private Optional<BigDecimal> amount(Map<String, @Nullable Object> params) {
    return Amounts.of(at.valueIn(params)).filter(amount -> amount.signum() >= 0);
  }

  private Optional<String> code(Map<String, @Nullable Object> params) {
    Object code = currencyAt == null ? currency : currencyAt.valueIn(params);
    return code instanceof String text && Money.isCurrency(text)
        ? Optional.of(text)
        : Optional.empty();
  }
}
