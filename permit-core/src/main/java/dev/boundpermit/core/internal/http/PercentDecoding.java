package dev.boundpermit.core.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
    return split(raw)
        .map(pair -> Map.entry(segment(pair.getKey()), segment(pair.getValue())))
        .toList();
  }

  /** Decodes as a servlet container does: in any charset, and without the pairs that are bad. */
  public static List<Map.Entry<String, String>> lenientPairs(String raw, Charset charset) {
    return split(raw)
        .<Map.Entry<String, String>>mapMulti(
            (pair, decoded) -> {
              try {
                decoded.accept(
                    Map.entry(
                        URLDecoder.decode(pair.getKey(), charset),
                        URLDecoder.decode(pair.getValue(), charset)));
              } catch (IllegalArgumentException badEscape) {
                // The pair is dropped.
              }
            })
        .toList();
  }

  private static Stream<Map.Entry<String, String>> split(String raw) {
    return Stream.of(raw.replace('+', ' ').split("&", -1))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .map(sides -> Map.entry(sides[0], sides.length == 2 ? sides[1] : ""));
  }
}
