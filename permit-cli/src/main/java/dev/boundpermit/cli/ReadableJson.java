package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes an agent's text for a person to read: as JSON, whole and in its own letters. Only control
 * and direction characters are escaped, since they could command a terminal, or hide or reorder
 * text.
 */
final class ReadableJson {
  /** Matches a surrogate pair as one, and every other escape too, so that none is misread. */
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\uD[89AB]..\\\\uD[C-F]..|\\\\u....|\\\\.");

  /**
   * The two that are let through join or part letters in Persian, in Indic scripts and in emoji.
   */
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}[\\p{Cf}&&[^\\x{200C}\\x{200D}]]]");

  private ReadableJson() {}

  static String of(@Nullable Object value) {
    return ESCAPE
        .matcher(JsonWriter.compact(value))
        .replaceAll(escape -> Matcher.quoteReplacement(readable(escape)));
  }

  private static String readable(MatchResult match) {
    String escape = match.group();
    StringBuilder character = new StringBuilder();
    for (int i = 0; escape.startsWith("u", i + 1); i += 6) {
      character.append((char) HexFormat.fromHexDigits(escape, i + 2, i + 6));
    }
    return character.isEmpty() || UNSAFE.matcher(character).matches()
        ? escape
        : character.toString();
  }
}
