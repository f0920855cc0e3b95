package dev.boundpermit.core.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON text that {@link JsonScanner} has checked, with the place of each of its tokens. A token
 * is a name or a value, and is known by its number. An object or an array is followed by the tokens
 * inside it. Nothing changes once the scan has ended.
 */
final class JsonIndex {
  static final int ROOT = 0;

  /** A string's flag: it is printable ASCII with no escape. */
  static final int ASCII = 0;

  /** A string's flag: it has other characters, but no escape. */
  static final int UNICODE = 1;

  static final int ESCAPED = 2;

  /**
   * An object's flag: its names are few, each is {@link #ASCII}, and no two can be {@linkplain
   * TwinNames twins}.
   */
  static final int PLAIN_NAMES = 1;

  /**
   * The flag of an integer that fits in a {@code long}. It is also that of a container whose
   * canonical form differs from its text only in spaces and in the order of members: at every
   * depth, it has {@link #PLAIN_NAMES}, no escape, and no other number than such an integer.
   */
  static final int SIMPLE = 2;

  /** A search for a name is linear, so an object with more becomes a hash map. */
  static final int MOST_PLAIN_NAMES = 24;

  static final int LONG_DIGITS = 18;

  /** What may follow a backslash, besides a u. */
  static final String ESCAPES = "\"\\/bfnrt";

  private static final String UNESCAPED = "\"\\/\b\f\n\r\t";
  private static final int FLAG_BITS = 2;
  private static final int MAX_BYTES = Integer.MAX_VALUE >> FLAG_BITS;

  final byte[] text;

  /**
   * Two numbers for each token. The first is the offset at which it starts. The second has its
   * flags, and the offset after it; for a container, the number of the next token outside it.
   */
  private int[] tokens;

  private int size;

  JsonIndex(byte[] text) {
    if (text.length > MAX_BYTES) {
      throw new FormatException("the JSON has more than " + MAX_BYTES + " bytes");
    }
    this.text = text;
    // A usual text has a token for every dozen bytes.
    tokens = new int[2 * Math.min(8 + text.length / 12, 256)];
  }

  @CanIgnoreReturnValue
  int add(int start, int end, int flags) {
    if (2 * size == tokens.length) {
      tokens = Arrays.copyOf(tokens, 2 * (size + size / 2));
    }
    tokens[2 * size] = start;
    tokens[2 * size + 1] = end << FLAG_BITS | flags;
    return size++;
  }

  /** Ends a container after the last token that was added. */
  void close(int container, int flags) {
    tokens[2 * container + 1] = size << FLAG_BITS | flags;
  }

  int size() {
    return size;
  }

  int start(int token) {
    return tokens[2 * token];
  }

  int end(int token) {
    return tokens[2 * token + 1] >> FLAG_BITS;
  }

  boolean has(int token, int flag) {
    return (tokens[2 * token + 1] & flag) != 0;
  }

  byte firstByte(int token) {
    return text[start(token)];
  }

  /** Returns the token that follows a value, with all that is inside it. */
  int after(int value) {
    return firstByte(value) == '{' || firstByte(value) == '[' ? end(value) : value + 1;
  }

  /** Returns how many tokens lie directly inside a container. */
  int children(int container) {
    int count = 0;
    for (int child = container + 1; child < end(container); child = after(child)) {
      count++;
    }
    return count;
  }

  /** Returns the names that an object has before this token. The object may still be open. */
  Set<String> namesBetween(int object, int limit) {
    Set<String> names = new HashSet<>();
    for (int name = object + 1; name < limit; name = after(name + 1)) {
      names.add(string(name));
    }
    return names;
  }

  /** Tells whether an {@link #ASCII} string is this one. */
  boolean spells(int token, String wanted) {
    int first = start(token) + 1;
    boolean isSame = end(token) - 1 - first == wanted.length();
    for (int i = 0; isSame && i < wanted.length(); i++) {
      isSame = text[first + i] == wanted.charAt(i);
    }
    return isSame;
  }

  /** Compares two {@link #ASCII} strings, without their quotes. */
  boolean sortsBefore(int one, int other) {
    int i = start(one) + 1;
    int j = start(other) + 1;
    for (; text[i] == text[j] && text[i] != '"'; i++) {
      j++;
    }
    return text[j] != '"' && (text[i] == '"' || text[i] < text[j]);
  }

  /** Builds a value with all that is inside it. */
  @Nullable Object built(int token) {
    return switch (firstByte(token)) {
      case '{' -> members(token, false);
      case '[' -> elements(token, false);
      default -> scalar(token);
    };
  }

  /** Builds a value, and leaves what is inside it until that is asked for. */
  @Nullable Object lazy(int token) {
    return switch (firstByte(token)) {
      case '{' -> has(token, PLAIN_NAMES) ? new LazyObject(this, token) : members(token, true);
      case '[' -> new LazyArray(this, token);
      default -> scalar(token);
    };
  }

  List<@Nullable Object> elements(int array, boolean lazily) {
    List<@Nullable Object> elements = new ArrayList<>(children(array));
    for (int element = array + 1; element < end(array); element = after(element)) {
      elements.add(lazily ? lazy(element) : built(element));
    }
    return Collections.unmodifiableList(elements);
  }

  private Map<String, @Nullable Object> members(int object, boolean lazily) {
    JsonObject.Builder members = new JsonObject.Builder();
    for (int name = object + 1; name < end(object); name = after(name + 1)) {
      members.add(string(name), lazily ? lazy(name + 1) : built(name + 1));
    }
    return members.build();
  }

  private @Nullable Object scalar(int token) {
    return switch (firstByte(token)) {
      case '"' -> string(token);
      case 't' -> true;
      case 'f' -> false;
      case 'n' -> null;
      default ->
          has(token, SIMPLE)
              ? BigInteger.valueOf(shortInteger(token))
              : JsonNumbers.parse(spelling(token), Integer.MAX_VALUE);
    };
  }

  private long shortInteger(int token) {
    boolean isNegative = firstByte(token) == '-';
    long value = 0;
    for (int i = start(token) + (isNegative ? 1 : 0); i < end(token); i++) {
      value = 10 * value + (text[i] - '0');
    }
    return isNegative ? -value : value;
  }

  /** Returns a number as it is written. */
  String spelling(int token) {
    return new String(text, start(token), end(token) - start(token), ISO_8859_1);
  }

  String string(int token) {
    String written = new String(text, start(token) + 1, end(token) - start(token) - 2, UTF_8);
    return has(token, ESCAPED) ? unescaped(written) : written;
  }

  private static String unescaped(String written) {
    StringBuilder value = new StringBuilder(written.length());
    int done = 0;
    for (int at = written.indexOf('\\'); at >= 0; at = written.indexOf('\\', done)) {
      value.append(written, done, at);
      char kind = written.charAt(at + 1);
      done = at + (kind == 'u' ? 6 : 2);
      value.append(
          kind == 'u'
              ? (char) HexFormat.fromHexDigits(written, at + 2, done)
              : UNESCAPED.charAt(ESCAPES.indexOf(kind)));
    }
    return value.append(written, done, written.length()).toString();
  }
}
