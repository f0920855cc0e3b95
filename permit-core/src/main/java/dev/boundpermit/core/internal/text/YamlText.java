package dev.boundpermit.core.internal.text;

import java.util.Collection;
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

  /** Escapes whatever would end a line or is not allowed in YAML. */
  public static String line(String text) {
    return Text.printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff");
  }
}
