package dev.boundpermit.decider.internal.tlog;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The spellings that the C2SP formats share. Each value has exactly one. */
final class NoteText {
  private static final int LONGEST_PROOF = 63;
  private static final Pattern NUMBER = Pattern.compile("0|[1-9][0-9]{0,17}");

  private NoteText() {}

  /** Drops the blank lines around a saved file. They are outside what is signed. */
  static String saved(String text) {
    if (text.indexOf('\r') >= 0) {
      throw new FormatException(
          "its line endings are CRLF, and an anchor is signed with LF; copy the file again as binary");
    }
    return ByteOrderMark.strip(text).strip() + '\n';
  }

  static long number(String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new FormatException(quote(text) + " is not a number in plain digits");
    }
    return Long.parseLong(text);
  }

  static byte[] base64(String text) {
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new FormatException(quote(text) + " is not base64", e);
    }
    if (!Base64.getEncoder().encodeToString(bytes).equals(text)) {
      throw new FormatException(quote(text) + " is not base64 in its padded, standard spelling");
    }
    return bytes;
  }

  /** Returns the lines before a proof's first empty line, and then the rest as one element. */
  static List<String> linesAndRest(String text, int mostOwnLines) {
    int gap = text.indexOf("\n\n");
    if (gap < 0) {
      throw new FormatException("it has no empty line, which must come before its anchor");
    }
    List<String> parts =
        new ArrayList<>(List.of(text.substring(0, gap).split("\n", mostOwnLines + LONGEST_PROOF)));
    parts.add(text.substring(gap + 2));
    return parts;
  }

  static String after(String prefix, String line) {
    if (!line.startsWith(prefix)) {
      throw new FormatException("it has " + quote(line) + " where " + quote(prefix) + " belongs");
    }
    return line.substring(prefix.length());
  }

  static String lines(List<TreeHash> hashes) {
    return hashes.stream().map(hash -> hash.base64() + '\n').collect(Collectors.joining());
  }
}
