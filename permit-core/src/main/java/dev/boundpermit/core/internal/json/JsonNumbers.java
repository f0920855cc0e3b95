package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON numbers, read exactly and written as RFC 8785 says. */
public final class JsonNumbers {
  private static final Pattern GRAMMAR =
      Pattern.compile("-?(0|[1-9][0-9]*+)(?:\\.([0-9]++))?(?:[eE][+-]?([0-9]++))?");
  private static final int MAX_EXPONENT_DIGITS = 9;

  private JsonNumbers() {}

  /**
   * Reads a number: a {@code BigInteger} if it is spelled with no fraction and no exponent, and
   * otherwise a {@code BigDecimal}.
   */
  public static Number parse(String text, int maxSize) {
    if (text.length() <= maxSize && isPlainDecimal(text)) {
      return new BigDecimal(text);
    }
    Matcher parts = GRAMMAR.matcher(text);
    if (!parts.matches()) {
      throw new FormatException(quote(text) + " is not a JSON number");
    }
    if (parts.end(1) - parts.start(1) + parts.end(2) - parts.start(2) > maxSize) {
      throw new FormatException("a number has more than " + maxSize + " digits");
    }
    String exponent = parts.group(3);
    if (exponent != null
        && (exponent.length() > MAX_EXPONENT_DIGITS || Integer.parseInt(exponent) > maxSize)) {
      throw new FormatException("a number has an exponent beyond " + maxSize);
    }
    return exponent == null && parts.start(2) < 0 ? new BigInteger(text) : new BigDecimal(text);
  }

  /** Tells whether text is as most amounts are: 1 to 9 first, then digits with one point inside. */
  private static boolean isPlainDecimal(String text) {
    int point = text.indexOf('.');
    boolean plain = point > 0 && point < text.length() - 1 && text.charAt(0) != '0';
    for (int i = 0; plain && i < text.length(); i++) {
      plain = i == point || (text.charAt(i) >= '0' && text.charAt(i) <= '9');
    }
    return plain;
  }

  /** Reads an amount: a number, or a string that spells one. Anything else is empty. */
  public static Optional<BigDecimal> amount(@Nullable Object value, int maxSize) {
    if (value instanceof String text) {
      try {
        return amount(parse(text, maxSize), maxSize);
      } catch (FormatException notANumber) {
        return Optional.empty();
      }
    }
    if (value instanceof BigInteger integer) {
      return Optional.of(new BigDecimal(integer));
    }
    return value instanceof BigDecimal decimal ? Optional.of(decimal) : Optional.empty();
  }

  /** Writes a double as ECMAScript does, which is the form of RFC 8785. */
  public static String canonical(double value) {
    if (!Double.isFinite(value)) {
      throw new FormatException("a number is beyond the range of a double");
    }
    BigDecimal shortest = shortest(value);
    int exponent = shortest.precision() - shortest.scale() - 1;
    if (exponent >= -6 && exponent < 21) {
      return shortest.toPlainString();
    }
    return shortest.scaleByPowerOfTen(-exponent).toPlainString()
        + (exponent < 0 ? "e" : "e+")
        + exponent;
  }

  private static BigDecimal shortest(double value) {
    BigDecimal digits = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    if (digits.precision() != 2) {
      return digits;
    }
    // Java's form has at least two digits, so it says 4.9E-324 where 5e-324 is enough.
    BigDecimal one = digits.round(new MathContext(1, RoundingMode.HALF_EVEN)).stripTrailingZeros();
    return one.doubleValue() == value ? one : digits;
  }
}
