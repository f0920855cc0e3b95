package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.text.TwinNames;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a parameter that identifies something, such as a customer. A service may take several
 * spellings for the same customer, so a rule must too.
 */
final class Identifiers {
  /** Normalizing longer text could take quadratic time. */
  static final int LONGEST = 256;

  static final String EXPECTED =
      "an integer, or a string of 1 to " + LONGEST + " characters that is not blank";

  private static final Pattern INTEGER = Pattern.compile("([+-]?\\p{Nd}+)(?:\\.0*)?");

  private Identifiers() {}

  /** Returns a string as it is, or an integer's digits. Anything else identifies nothing. */
  static Optional<String> text(@Nullable Object value) {
    return value instanceof String || value instanceof BigInteger
        ? Optional.of(value.toString()).filter(text -> text.length() <= LONGEST)
        : Optional.empty();
  }

  /**
   * Returns the form that all spellings of a value share. It is trimmed, normalized as by NFKC and
   * in lower case, and an integer has no plus sign, leading zero or ".0".
   */
  static Optional<String> folded(@Nullable Object value) {
    return text(value)
        .map(
            text -> trimmed(Normalizer.normalize(TwinNames.foldLetters(text), Normalizer.Form.NFC)))
        .filter(text -> !text.isEmpty())
        .map(
            text -> {
              Matcher whole = INTEGER.matcher(text);
              return whole.matches() ? integer(whole.group(1)) : text;
            });
  }

  private static String trimmed(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean isBlank(char c) {
    return Character.isSpaceChar(c) || Character.isISOControl(c);
  }

  /** Python and Java read the digits of every script. */
  private static String integer(String text) {
    StringBuilder ascii = new StringBuilder();
    text.codePoints()
        .forEach(
            c ->
                ascii.append(
                    Character.isDigit(c)
                        ? Character.forDigit(Character.digit(c, 10), 10)
                        : (char) c));
    return new BigInteger(ascii.toString()).toString();
  }
}
