package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.policy.Money;
import java.math.BigDecimal;

/**
 * An exact amount of money, as the action gave it.
 *
 * @param currency its ISO 4217 code
 */
public record Amount(BigDecimal value, String currency) {
  static Amount of(Money money) {
    return new Amount(money.amount(), money.currency());
  }
}
