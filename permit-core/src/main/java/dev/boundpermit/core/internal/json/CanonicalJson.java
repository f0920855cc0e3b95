package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of {@link StrictJson} as RFC 8785 says, with one departure: an integer keeps
 * all its digits past 2^53, so that two 64-bit ids never share a digest.
 */
public final class CanonicalJson {
  private final StringBuilder out = new StringBuilder(512);

  private CanonicalJson() {}

  public static String write(@Nullable Object value) {
    CanonicalJson writer = new CanonicalJson();
    writer.value(value);
    return writer.out.toString();
  }

  private void value(@Nullable Object value) {
    Map<String, @Nullable Object> object = StrictJson.asObject(value);
    if (object != null) {
      object(object);
    } else if (value instanceof List<?> elements) {
      array(elements);
    } else if (value instanceof String text) {
      string(text);
    } else if (value instanceof BigDecimal decimal) {
      out.append(JsonNumbers.canonical(decimal.doubleValue()));
    } else if (value instanceof BigInteger integer && integer.bitLength() < Long.SIZE) {
      out.append(integer.longValue());
    } else if (value == null || value instanceof Boolean || value instanceof BigInteger) {
      out.append(value);
    } else {
      throw new IllegalArgumentException("not a JSON value: " + value.getClass().getName());
    }
  }

  private void object(Map<String, @Nullable Object> members) {
    String[] names = JsonObject.names(members);
    Arrays.sort(names); // By UTF-16 code units, which is the order that the RFC asks for.
    out.append('{');
    for (int i = 0; i < names.length; i++) {
      if (i > 0) {
        out.append(',');
      }
      string(names[i]);
      out.append(':');
      value(members.get(names[i]));
    }
    out.append('}');
  }

  private void array(List<?> elements) {
    out.append('[');
    for (int i = 0; i < elements.size(); i++) {
      if (i > 0) {
        out.append(',');
      }
      value(elements.get(i));
    }
    out.append(']');
  }

  private void string(String text) {
    out.append('"');
    int written = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        out.append(text, written, i).append(escape(c));
        written = i + 1;
      } else if (Character.isSurrogate(c) && !isPaired(text, i)) {
        throw new FormatException(quote(text) + " has a lone surrogate");
      }
    }
    out.append(text.substring(written)).append('"');
  }

  private static boolean isPaired(String text, int index) {
    int start = Character.isHighSurrogate(text.charAt(index)) ? index : index - 1;
    return start >= 0 && Character.isSupplementaryCodePoint(text.codePointAt(start));
  }

  private static String escape(char c) {
    return switch (c) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\b' -> "\\b";
      case '\t' -> "\\t";
      case '\n' -> "\\n";
      case '\f' -> "\\f";
      case '\r' -> "\\r";
      default -> "\\u" + HexFormat.of().toHexDigits(c);
    };
  }
}
