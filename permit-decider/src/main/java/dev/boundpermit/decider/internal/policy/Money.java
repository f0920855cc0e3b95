package dev.boundpermit.decider.internal.policy;

import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Pattern;

/** An exact amount of 0 or more, and the ISO 4217 code of its currency. */
public record Money(BigDecimal amount, String currency) {
  public static final String EURO = "EUR";

  private static final Pattern CODE = Pattern.compile("[A-Z]{3}");

  /** Letter case matters: some markets write GBp for pence, and GBP for pounds. */
  static boolean isCurrency(String code) {
    return CODE.matcher(code).matches();
  }

  static Map<String, Object> json(Map<String, BigDecimal> byCurrency) {
    return Snapshots.each(byCurrency, Amounts::text);
  }

  @Override
  public String toString() {
    return Amounts.text(amount) + ' ' + currency;
  }
}
