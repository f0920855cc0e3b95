package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An amount of money, or one call, that an action reserves under one cap.
 *
 * @param name the name of the cap's counter
 * @param period the day or month in which it counts
 */
public record ReservedAmount(String name, String period, BigDecimal amount, boolean isMoney) {
  /**
   * Exponents are refused. A ledger check adds up rows that anyone may have written, and a huge
   * exponent could make that take hours.
   */
  private static final Pattern PLAIN_AMOUNT = Pattern.compile("[0-9]{1,300}(?:\\.[0-9]{1,300})?");

  public static List<ReservedAmount> of(LedgerRow row, String member) {
    return row.objects(member).stream()
        .map(
            amount ->
                new ReservedAmount(
                    amount.string("name"),
                    amount.string("period"),
                    decimal(amount, amount.has("eur") ? "eur" : "calls"),
                    amount.has("eur")))
        .toList();
  }

  private static BigDecimal decimal(Fields amount, String name) {
    if (!PLAIN_AMOUNT.matcher(amount.string(name)).matches()) {
      throw amount.wrong(name, "a decimal with no sign or exponent");
    }
    return new BigDecimal(amount.string(name));
  }

  public Map<String, Object> json() {
    return Map.of("name", name, "period", period, isMoney ? "eur" : "calls", Amounts.text(amount));
  }
}
