package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.json.Setting;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the kinds of value that a policy has. */
final class PolicyValues {
  private static final int LONGEST_NAME = 500;

  private static final Pattern SETTING_IN_TEXT =
      Pattern.compile(
          "(?m)^\\s*(callers|bounds|cost|cost_param|caps|limits|approval|effects|param_effects|present_bound|bound_permit_action_type|currentness|confirmed_by|dry_run|dry_run_until|read_only|tool_definition):|\\s(callers|bounds|cost|caps|limits|approval|effects|param_effects):\\s*[\\[{-]|\\stool_definition:");

  private PolicyValues() {}

  /** Reads a list. If the brackets were left out, the message shows the example. */
  static List<Setting> list(Setting setting, String example) {
    if (!setting.isList()) {
      throw setting.expected("a list, such as " + example);
    }
    return setting.elements();
  }

  static String name(Setting setting) {
    return name(setting.string(), setting);
  }

  static String name(String name, Setting place) {
    if (name.isEmpty()
        || name.length() > LONGEST_NAME
        || name.chars().anyMatch(Character::isISOControl)) {
      throw place.expected("a name of 1 to " + LONGEST_NAME + " characters, on one line");
    }
    return name;
  }

  /** Reads a sentence for people. A block in YAML ends in a line break, and may have more. */
  static String reason(Setting setting) {
    if (!(setting.scalar() instanceof String text) || text.isBlank()) {
      throw setting.expected("the reason in words, such as: a read changes nothing");
    } else if (SETTING_IN_TEXT.matcher(text).find()) {
      throw setting.fault(
          "a setting has become part of this text, and would not apply; indent it as far as no_undo");
    }
    return name(text.strip().replaceAll("\\s+", " "), setting);
  }

  static BigDecimal amount(Setting setting) {
    return Amounts.of(setting.scalar())
        .filter(amount -> Amounts.of(Amounts.text(amount)).isPresent())
        .orElseThrow(() -> setting.expected("an amount such as 500.00"));
  }

  static int whole(Setting setting, int most) {
    return whole(setting, 0, most);
  }

  static int whole(Setting setting, int least, int most) {
    return Amounts.of(setting.scalar())
        .filter(
            amount ->
                amount.compareTo(BigDecimal.valueOf(least)) >= 0
                    && amount.stripTrailingZeros().scale() <= 0
                    && amount.compareTo(BigDecimal.valueOf(most)) <= 0)
        .orElseThrow(() -> setting.expected("a whole number from " + least + " to " + most))
        .intValue();
  }

  static String currency(String code, Setting place) {
    if (!Money.isCurrency(code)) {
      throw place.expected("a currency's ISO 4217 code in capitals, such as USD");
    }
    return code;
  }

  static NavigableMap<String, BigDecimal> amountsByCurrency(Setting setting) {
    if (setting.children("").isEmpty() || setting.isList()) {
      throw setting.expected("an amount for each currency, such as {USD: \"200.00\"}");
    }
    NavigableMap<String, BigDecimal> amounts = new TreeMap<>();
    setting
        .members()
        .forEach((code, amount) -> amounts.put(currency(code, amount), amountFromZero(amount)));
    return amounts;
  }

  static BigDecimal amountFromZero(Setting setting) {
    BigDecimal amount = amount(setting);
    if (amount.signum() < 0) {
      throw setting.expected("an amount of 0 or more");
    }
    return amount;
  }

  /** Describes a {@link Span}, for a message. */
  static String spanUpTo(int days) {
    return "a whole number of seconds, minutes, hours or days up to "
        + days
        + "d, written as 45s, 10m, 24h or 30d";
  }

  static int tier(Setting setting) {
    return whole(setting, Rule.CONFIRM);
  }

  /** Reads a timestamp. YAML allows a space in place of the T, and another before the zone. */
  static Instant instant(Setting setting) {
    try {
      return OffsetDateTime.parse(
              setting.string().replaceFirst("^(\\S{10}) ", "$1T").replace(" ", ""))
          .toInstant();
    } catch (DateTimeParseException e) {
      throw setting.expected("a time with its zone, such as 2030-01-01T00:00:00Z");
    }
  }

  /** Reads true or false. As in onedoor, the word may be in quotes. */
  static boolean flag(Setting setting) {
    return (setting.scalar() instanceof String text && text.matches("(?i)true|false"))
        ? Boolean.parseBoolean(text)
        : setting.flag();
  }

  /** Returns a reader that parses a string setting, and adds the setting's line to any error. */
  static <T> Function<Setting, T> parsed(Function<String, T> parser) {
    return setting -> {
      String text = setting.string();
      return setting.blame(() -> parser.apply(text));
    };
  }
}
