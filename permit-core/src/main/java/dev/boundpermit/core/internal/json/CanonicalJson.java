package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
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
    return writer.bytes();
  }

  /** Writes an object as if it lacked some of its own members. */
  public static byte[] utf8Without(Map<String, @Nullable Object> members, Set<String> names) {
    CanonicalJson writer = new CanonicalJson();
    List<String> kept = new ArrayList<>(Arrays.asList(JsonObject.names(members)));
    names.forEach(kept::remove);
    writer.object(members, kept.toArray(new String[0]));
    return writer.bytes();
  }

  private byte[] bytes() {
    return length == out.length ? out : Arrays.copyOf(out, length);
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
    } else if (value instanceof LazyObject lazy && lazy.index.has(lazy.token, JsonIndex.SIMPLE)) {
      simple(lazy.index, lazy.token);
    } else if (value instanceof LazyArray lazy && lazy.index.has(lazy.token, JsonIndex.SIMPLE)) {
      simple(lazy.index, lazy.token);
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

  /** Copies a {@linkplain JsonIndex#SIMPLE simple} value from its text, and builds nothing. */
  private void simple(JsonIndex index, int token) {
    if (index.firstByte(token) == '{') {
      int[] names = sortedNames(index, token);
      put('{');
      for (int i = 0; i < names.length; i++) {
        if (i > 0) {
          put(',');
        }
        simple(index, names[i]);
        put(':');
        simple(index, names[i] + 1);
      }
      put('}');
    } else if (index.firstByte(token) == '[') {
      put('[');
      for (int element = token + 1; element < index.end(token); element = index.after(element)) {
        if (element > token + 1) {
          put(',');
        }
        simple(index, element);
      }
      put(']');
    } else {
      put(index.text, index.start(token), index.end(token) - index.start(token));
    }
  }

  /** The names are few, so an insertion sort will do. */
  private static int[] sortedNames(JsonIndex index, int object) {
    int[] names = new int[index.children(object) / 2];
    for (int count = 0, name = object + 1; count < names.length; name = index.after(name + 1)) {
      int place = count++;
      for (; place > 0 && index.sortsBefore(name, names[place - 1]); place--) {
        names[place] = names[place - 1];
      }
      names[place] = name;
    }
    return names;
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
      put(bytes, 0, bytes.length);
    }
  }

  private void put(byte[] bytes, int offset, int count) {
    makeRoom(count);
    System.arraycopy(bytes, offset, out, length, count);
    length += count;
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
      } else if (Text.isLoneSurrogate(text, i)) {
        throw new FormatException(quote(text) + " has a lone surrogate");
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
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
