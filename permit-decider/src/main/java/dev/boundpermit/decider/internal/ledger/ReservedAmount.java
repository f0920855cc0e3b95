package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An amount under one counter. */
public record ReservedAmount(String name, String period, BigDecimal amount, boolean isMoney) {
  /** A verifier adds up rows that anyone may have written, and an exponent could take it hours. */
  private static final Pattern PLAIN_AMOUNT = Pattern.compile("[0-9]{1,300}(?:\\.[0-9]{1,300})?");

  public static List<ReservedAmount> of(LedgerRow row, String member) {
    return row.objects(member).stream()
        .map(
            hold ->
                new ReservedAmount(
                    hold.string("name"),
                    hold.string("period"),
                    amount(hold, hold.has("eur") ? "eur" : "calls"),
                    hold.has("eur")))
        .toList();
  }

  private static BigDecimal amount(Fields hold, String name) {
    if (!PLAIN_AMOUNT.matcher(hold.string(name)).matches()) {
      throw hold.wrong(name, "a decimal with no sign or exponent");
    }
    return new BigDecimal(hold.string(name));
  }

  public Map<String, Object> json() {
    return Map.of("name", name, "period", period, isMoney ? "eur" : "calls", Amounts.text(amount));
  }
}
