package dev.boundpermit.agent.internal.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON without rounding a number, as the canonical form would, and without escaping letters
 * that are not ASCII, which would triple the size of a text.
 */
public final class ExactJson {
  private ExactJson() {}

  /** Keeps the order of members and the spelling of numbers. */
  public static byte[] utf8(@Nullable Object value) {
    StringBuilder out = new StringBuilder();
    write(value, false, out);
    return out.toString().getBytes(UTF_8);
  }

  /** Returns a text that is the same for equal values, and for no others. */
  public static String normalized(@Nullable Object value) {
    StringBuilder out = new StringBuilder();
    write(value, true, out);
    return out.toString();
  }

  private static void write(@Nullable Object value, boolean normalize, StringBuilder out) {
    String separator = "";
    if (value instanceof Map<?, ?> members) {
      out.append('{');
      for (Map.Entry<?, ?> member : (normalize ? new TreeMap<>(members) : members).entrySet()) {
        write(member.getKey(), normalize, out.append(separator));
        write(member.getValue(), normalize, out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (value instanceof List<?> elements) {
      out.append('[');
      for (Object element : elements) {
        write(element, normalize, out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (value instanceof String text && needsNoEscape(text)) {
      out.append('"').append(text).append('"');
    } else if (value instanceof String text) {
      // UTF-8 cannot hold a lone surrogate, and an escape can.
      boolean isUnicode = UTF_8.newEncoder().canEncode(text);
      out.append(isUnicode ? CanonicalJson.write(text) : JsonWriter.compact(text));
    } else if (normalize && value instanceof Number) {
      out.append(new BigDecimal(value.toString()).stripTrailingZeros());
    } else {
      out.append(value);
    }
  }

  private static boolean needsNoEscape(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        return false;
      }
    }
    return true;
  }
}
