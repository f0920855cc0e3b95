package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of {@link StrictJson} as RFC 8785 says, with one departure: an integer keeps
 * all its digits past 2^53, so that two 64-bit ids never share a digest.
 */
public final class CanonicalJson {
  private byte[] out = new byte[1024];
  private int length;

  private CanonicalJson() {}

  public static String write(@Nullable Object value) {
    CanonicalJson writer = new CanonicalJson();
    writer.value(value);
    return new String(writer.out, 0, writer.length, UTF_8);
  }

  public static byte[] utf8(@Nullable Object value) {
    CanonicalJson writer = new CanonicalJson();
    writer.value(value);
    return Arrays.copyOf(writer.out, writer.length);
  }

  /** Writes an object as if it lacked some of its own members. */
  public static byte[] utf8Without(Map<String, @Nullable Object> members, Set<String> names) {
    CanonicalJson writer = new CanonicalJson();
    List<String> kept = new ArrayList<>(Arrays.asList(JsonObject.names(members)));
    names.forEach(kept::remove);
    writer.object(members, kept.toArray(new String[0]));
    return Arrays.copyOf(writer.out, writer.length);
  }

  private void value(@Nullable Object value) {
    // Classes first: on JDK 17, a failing test for an interface is a search.
    if (value instanceof String text) {
      string(text);
    } else if (value instanceof BigDecimal decimal) {
      put(JsonNumbers.canonical(decimal.doubleValue()));
    } else if (value instanceof BigInteger integer && integer.bitLength() < Long.SIZE) {
      put(Long.toString(integer.longValue()));
    } else if (value == null || value instanceof Boolean || value instanceof BigInteger) {
      put(String.valueOf(value));
    } else if (value instanceof JsonObject || value instanceof Map) {
      Map<String, @Nullable Object> members = requireNonNull(StrictJson.asObject(value));
      object(members, JsonObject.names(members));
    } else if (value instanceof List<?> elements) {
      array(elements);
    } else {
      throw new IllegalArgumentException("not a JSON value: " + value.getClass().getName());
    }
  }

  private void object(Map<String, @Nullable Object> members, String[] names) {
    Arrays.sort(names); // By UTF-16 code units, which is the order that the RFC asks for.
    put('{');
    for (int i = 0; i < names.length; i++) {
      if (i > 0) {
        put(',');
      }
      string(names[i]);
      put(':');
      value(members.get(names[i]));
    }
    put('}');
  }

  private void array(List<?> elements) {
    put('[');
    for (int i = 0; i < elements.size(); i++) {
      if (i > 0) {
        put(',');
      }
      value(elements.get(i));
    }
    put(']');
  }

  private void string(String text) {
    put('"');
    if (!putIfPlain(text)) {
      put(escaped(text));
    }
    put('"');
  }

  /** Writes text that is ASCII and needs no escape, as most is. */
  private boolean putIfPlain(String text) {
    makeRoom(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        return false;
      }
      out[length + i] = (byte) c;
    }
    length += text.length();
    return true;
  }

  private void put(String text) {
    if (!putIfPlain(text)) {
      byte[] bytes = text.getBytes(UTF_8);
      makeRoom(bytes.length);
      System.arraycopy(bytes, 0, out, length, bytes.length);
      length += bytes.length;
    }
  }

  private void put(char ascii) {
    makeRoom(1);
    out[length++] = (byte) ascii;
  }

  private void makeRoom(int bytes) {
    if (bytes > out.length - length) {
      out = Arrays.copyOf(out, Math.addExact(length, Math.max(length / 2, bytes)));
    }
  }

  private static String escaped(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        escaped.append(escape(c));
      } else if (Character.isSurrogate(c) && !isPaired(text, i)) {
        throw new FormatException(quote(text) + " has a lone surrogate");
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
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
