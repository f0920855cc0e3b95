package dev.boundpermit.core.internal.text;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names the cause of the typing slips that YAML reads as something else, with no error. */
public final class YamlSlips {
  /**
   * Word processors and web pages put these where a space is meant, or where nothing is. The two
   * joiners are left out, because some scripts need them.
   */
  private static final Pattern ODD_SPACE = Pattern.compile("[\\p{Zs}\\p{Cf}&&[^ \\u200c\\u200d]]");

  private static final Pattern NO_SPACE_AFTER_COLON = Pattern.compile("(?s)\\w+:(?!//).+");
  private static final String COMMA =
      "write a number with no comma, and with a point before its fraction, such as 1000.50";

  private YamlSlips() {}

  /** Explains a name that is not a setting, or that has no value. */
  public static Optional<String> inName(String name) {
    return name.matches("[0-9][0-9.]*")
        ? Optional.of("a comma ends the value before it: " + COMMA)
        : inValue(name);
  }

  /** Explains a string where something else is due. */
  public static Optional<String> inValue(String text) {
    if (text.matches("[0-9.]+,[0-9.,]+")) {
      return Optional.of(COMMA);
    }
    return oddSpaceIn(text)
        .or(
            () ->
                NO_SPACE_AFTER_COLON.matcher(text).matches()
                    ? Optional.of("put a space after the colon, or YAML reads it as one word")
                    : Optional.empty());
  }

  /** Names the first character that looks like a space, or like nothing, and is text to YAML. */
  public static Optional<String> oddSpaceIn(String text) {
    Matcher odd = ODD_SPACE.matcher(text);
    if (!odd.find()) {
      return Optional.empty();
    }
    int c = text.codePointAt(odd.start());
    return Optional.of(
        "there is the character U+%04X, %s, which YAML reads as text; remove it, or type an ordinary space"
            .formatted(c, Character.getName(c).toLowerCase(Locale.ROOT)));
  }
}
