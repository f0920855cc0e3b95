package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An amount of money, or one call, that an action reserves under one cap or limit.
 *
 * @param name the name of the counter
 * @param period the day or month in which it counts, or its time if the window is rolling
 * @param rolling null unless the window is rolling
 */
public record ReservedAmount(
    String name, String period, BigDecimal amount, boolean isMoney, @Nullable Rolling rolling) {
  /** When an amount was reserved, and the length of the window in which it counts. */
  public record Rolling(Instant at, Duration span) {}

  /**
   * Exponents are refused. A ledger check adds up rows that anyone may have written, and a huge
   * exponent could make that take hours.
   */
  private static final Pattern PLAIN_AMOUNT = Pattern.compile("[0-9]{1,300}(?:\\.[0-9]{1,300})?");

  public static ReservedAmount rolling(
      Ceiling ceiling, Duration span, Instant at, BigDecimal amount) {
    return new ReservedAmount(
        ceiling.counter(),
        RollingCounter.period(at),
        amount,
        ceiling.isMoney(),
        new Rolling(at, span));
  }

  public static List<ReservedAmount> of(LedgerRow row, String member) {
    return row.objects(member).stream().map(ReservedAmount::read).toList();
  }

  private static ReservedAmount read(Fields amount) {
    String money = moneyMember(amount.string("name"));
    String member = amount.has(money) ? money : "calls";
    if (!PLAIN_AMOUNT.matcher(amount.string(member)).matches()) {
      throw amount.wrong(member, "a decimal with no sign or exponent");
    }
    return new ReservedAmount(
        amount.string("name"),
        amount.string("period"),
        new BigDecimal(amount.string(member)),
        amount.has(money),
        amount.has("window_seconds")
            ? new Rolling(
                Instant.parse(amount.string("period")),
                Duration.ofSeconds(amount.count("window_seconds")))
            : null);
  }

  /** A cap is in euros. A limit's counter has its currency in its name. */
  private static String moneyMember(String counter) {
    return Ceiling.isOfLimit(counter) ? "amount" : "eur";
  }

  ReservedAmount in(String otherPeriod) {
    return new ReservedAmount(name, otherPeriod, amount, isMoney, rolling);
  }

  public Map<String, Object> json() {
    Map<String, Object> members =
        new HashMap<>(
            Map.of(
                "name",
                name,
                "period",
                period,
                isMoney ? moneyMember(name) : "calls",
                Amounts.text(amount)));
    if (rolling != null) {
      members.put("window_seconds", BigInteger.valueOf(rolling.span().toSeconds()));
    }
    return members;
  }
}
