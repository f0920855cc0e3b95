package dev.boundpermit.core.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Decodes paths, queries and forms, refusing bad escapes and bad UTF-8 instead of mending them. */
public final class PercentDecoding {
  private PercentDecoding() {}

  /** Decodes a path's segment, where {@code +} is itself. */
  public static String segment(String raw) {
    if (raw.indexOf('%') < 0) {
      return raw;
    }
    byte[] in = raw.getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream(in.length);
    int i = 0;
    while (i < in.length) {
      if (in[i] != '%') {
        out.write(in[i]);
        i++;
      } else if (i + 2 < in.length
          && HexFormat.isHexDigit(in[i + 1])
          && HexFormat.isHexDigit(in[i + 2])) {
        out.write(HexFormat.fromHexDigit(in[i + 1]) * 16 + HexFormat.fromHexDigit(in[i + 2]));
        i += 3;
      } else {
        throw new FormatException(quote(raw) + " has a bad percent escape");
      }
    }
    try {
      return Text.utf8(out.toByteArray()).toString();
    } catch (FormatException e) {
      throw e.at(quote(raw));
    }
  }

  /** Decodes a query or a form, where {@code +} is a space. Repeated names are all kept. */
  public static List<Map.Entry<String, String>> pairs(String raw) {
    List<Map.Entry<String, String>> pairs = new ArrayList<>();
    for (String pair : raw.replace('+', ' ').split("&", -1)) {
      if (!pair.isEmpty()) {
        String[] sides = pair.split("=", 2);
        pairs.add(Map.entry(segment(sides[0]), sides.length == 2 ? segment(sides[1]) : ""));
      }
    }
    return pairs;
  }
}
