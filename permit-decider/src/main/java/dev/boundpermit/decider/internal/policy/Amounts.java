package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Exact decimals, as policies and parameters give them. */
public final class Amounts {
  private static final Pattern PLAIN =
      Pattern.compile("[+-]?(?:[0-9]{1,100}+(?:\\.[0-9]{0,100}+)?|\\.[0-9]{1,100}+)");

  private Amounts() {}

  /** Reads a number, or a string that is a decimal with no exponent. */
  public static Optional<BigDecimal> of(@Nullable Object value) {
    if (value instanceof String text) {
      return Optional.of(text.strip()).filter(PLAIN.asMatchPredicate()).map(BigDecimal::new);
    }
    return JsonNumbers.amount(value, JsonLimits.DEFAULT.numberSize());
  }

  /** Writes an amount so that equal amounts give the same text. */
  public static String text(BigDecimal amount) {
    return amount.stripTrailingZeros().toPlainString();
  }
}
