package dev.boundpermit.verifier.internal.action;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reduces a path's segment to what the most lenient router sees in it. Express and ASP.NET ignore
 * letter case, most routers decode before they match, and some decode twice. Some trim blank space,
 * and in Python a pattern's end also matches before a last line feed.
 */
public final class LooseSegments {
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  /** A request passes at most a few servers that decode its path. */
  private static final int MOST_DECODINGS = 4;

  private LooseSegments() {}

  public static String of(String raw) {
    String text = raw;
    try {
      for (int i = 0; i < MOST_DECODINGS && text.indexOf('%') >= 0; i++) {
        text = decodeValidEscapes(text);
      }
    } catch (FormatException notUtf8) {
      // No server gets further than this.
    }
    return TwinNames.foldLetters(text).trim().strip();
  }

  /**
   * Leaves a {@code %} that begins no escape as it is, as a lenient server does.
   *
   * @throws FormatException if the escaped bytes are not UTF-8
   */
  public static String decodeValidEscapes(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(run -> Matcher.quoteReplacement(PercentDecoding.segment(run.group())));
  }
}
