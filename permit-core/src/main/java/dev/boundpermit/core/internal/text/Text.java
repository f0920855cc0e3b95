package dev.boundpermit.core.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.IntStream;

/** Turns bytes into text without guessing, and other people's text into something safe to show. */
public final class Text {
  private static final int MAX_QUOTED = 200;

  private static final int TAGS_AND_SELECTORS = 0xe0000;
  private static final int EMOJI_SELECTOR = 0xfe0f;

  /** Hangul's fillers, the grapheme joiner and the blank of Braille. */
  private static final String BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u034f\u2800";

  private Text() {}

  /** Decodes UTF-8, refusing what {@code new String} would silently replace. */
  public static CharBuffer utf8(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
    } catch (CharacterCodingException e) {
      throw new FormatException("the text is not valid UTF-8", e);
    }
  }

  /** Tells whether the character at this index is half of a pair whose other half is missing. */
  public static boolean isLoneSurrogate(String text, int index) {
    if (!Character.isSurrogate(text.charAt(index))) {
      return false;
    }
    int start = Character.isHighSurrogate(text.charAt(index)) ? index : index - 1;
    return start < 0 || !Character.isSupplementaryCodePoint(text.codePointAt(start));
  }

  /** Tells whether text has no lone surrogate, which no action can hold. */
  public static boolean isUnicode(String text) {
    return IntStream.range(0, text.length()).noneMatch(i -> isLoneSurrogate(text, i));
  }

  /** Lowers A to Z alone. {@code toLowerCase} would also turn the Kelvin sign into a k. */
  public static String lowerAscii(String text) {
    boolean isAscii = true;
    for (int i = 0; i < text.length(); i++) {
      isAscii &= text.charAt(i) < 0x80;
    }
    if (isAscii) {
      return text.toLowerCase(Locale.ROOT);
    }
    StringBuilder lowered = new StringBuilder(text.length());
    text.chars().forEach(c -> lowered.append(lower((char) c)));
    return lowered.toString();
  }

  /** Compares as if both had been through {@link #lowerAscii}, without making those strings. */
  public static int compareIgnoringAsciiCase(String one, String other) {
    for (int i = 0; i < Math.min(one.length(), other.length()); i++) {
      int difference = lower(one.charAt(i)) - lower(other.charAt(i));
      if (difference != 0) {
        return difference;
      }
    }
    return one.length() - other.length();
  }

  /** Removes the spaces and tabs that HTTP allows around a value, and nothing else. */
  public static String trimSpaces(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (end > start && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Quotes untrusted text for a message: one line, of bounded length. */
  public static String quote(String text) {
    return '"' + printable(shorten(text).replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** Cuts text that is too long for a message. */
  public static String shorten(String text) {
    return text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
  }

  /** Escapes whatever could break a line, reorder it or command a terminal. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            out.append("\\u").append(HexFormat.of().toHexDigits(c));
        default -> out.append(c);
      }
    }
    return out.toString();
  }

  /**
   * Does what {@link #printable} does for a page or a sheet, which can show emoji and the rarer
   * letters as they are. It also spells out the letters and marks that show nothing.
   */
  public static String readable(String text) {
    if (text.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      return text;
    }
    StringBuilder out = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            c -> {
              if (isInvisible(c)) {
                Character.toString(c)
                    .chars()
                    .forEach(
                        unit -> out.append("\\u").append(HexFormat.of().toHexDigits((char) unit)));
              } else {
                out.append(
                    Character.isBmpCodePoint(c)
                        ? printable(Character.toString(c))
                        : Character.toString(c));
              }
            });
    return out.toString();
  }

  private static boolean isInvisible(int c) {
    return Character.getType(c) == Character.FORMAT
        || Character.getType(c) == Character.PRIVATE_USE
        || c >= TAGS_AND_SELECTORS
        || (c >= 0xfe00 && c < EMOJI_SELECTOR)
        || BLANK_LETTERS.indexOf(c) >= 0;
  }

  private static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char) (c + ('a' - 'A')) : c;
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t';
  }
}
