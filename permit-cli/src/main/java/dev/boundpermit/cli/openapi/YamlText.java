package dev.boundpermit.cli.openapi;

import dev.boundpermit.core.internal.text.Text;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Spells values on one line of YAML, so that text from an untrusted file or server stays text. */
public final class YamlText {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_/][A-Za-z0-9_./+-]*");
  private static final Pattern KEYWORD =
      Pattern.compile("(?i)true|false|null|yes|no|on|off|y|n|_[0-9_.e+-]*");

  private YamlText() {}

  public static String string(String text) {
    return PLAIN.matcher(text).matches() && !KEYWORD.matcher(text).matches()
        ? text
        : '"' + line(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  public static String list(Collection<String> texts) {
    return texts.stream().map(YamlText::string).collect(Collectors.joining(", ", "[", "]"));
  }

  static String range(Bound.Allowed allowed) {
    StringJoiner ends = new StringJoiner(", ");
    Optional.ofNullable(allowed.min()).ifPresent(min -> ends.add("min: " + number(min)));
    Optional.ofNullable(allowed.max()).ifPresent(max -> ends.add("max: " + number(max)));
    return ends.toString();
  }

  /** Escapes whatever would end a line or is not allowed in YAML. */
  public static String line(String text) {
    return Text.printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff");
  }

  /** Tells whether text has no lone surrogate, which no action can hold. */
  static boolean isUnicode(String text) {
    return text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE);
  }

  private static String number(BigDecimal number) {
    return number.compareTo(AllowedValues.LOWEST) == 0 ? "-1.0e+99" : number.toPlainString();
  }
}
