package dev.boundpermit.core.internal.json;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;

/**
 * Checks a whole JSON text in one pass over its bytes, as RFC 8259 and {@link StrictJson} demand,
 * and notes where each token is. It builds no values, so nothing that is read later can fail.
 */
final class JsonScanner {
  private static final int END = -1;

  /** A container that is nested deeper than this is never {@link JsonIndex#SIMPLE}. */
  static final int SIMPLE_DEPTH = 32;

  private final byte[] text;
  private final JsonLimits limits;
  private final JsonIndex index;
  private int position;

  /** A {@link TwinNames#looseHash} for each name so far of the objects that are open. */
  private int[] nameHashes = new int[JsonIndex.MOST_PLAIN_NAMES];

  private int openNames;

  private JsonScanner(byte[] text, JsonLimits limits) {
    this.text = text;
    this.limits = limits;
    index = new JsonIndex(text);
  }

  static JsonIndex scan(byte[] text, JsonLimits limits, boolean mustBeObject) {
    if (ByteOrderMark.starts(text)) {
      throw new FormatException("not valid JSON: a byte order mark");
    }
    JsonScanner scanner = new JsonScanner(text, limits);
    String kind = mustBeObject ? "JSON object" : "JSON value";
    int first = scanner.next();
    if (first == END || (mustBeObject && first != '{')) {
      var unused = first == END || scanner.value(1);
      throw scanner.fault(0, "expected a " + kind);
    }
    var unused = scanner.value(1);
    if (scanner.next() != END) {
      throw scanner.fault(scanner.position, "there is text after the " + kind);
    }
    return scanner.index;
  }

  /** Skips white space, and returns the byte after it without taking it. */
  private int next() {
    for (; position < text.length; position++) {
      int next = text[position] & 0xFF;
      if (next > ' ' || !(next == ' ' || next == '\n' || next == '\r' || next == '\t')) {
        return next;
      }
    }
    return END;
  }

  private boolean take(char expected) {
    boolean isNext = next() == expected;
    position += isNext ? 1 : 0;
    return isNext;
  }

  /** Takes a value, and returns whether it is {@link JsonIndex#SIMPLE}. */
  private boolean value(int depth) {
    int first = next();
    if (first == '"') {
      return string() != JsonIndex.ESCAPED;
    } else if (first == '{' || first == '[') {
      if (depth > limits.depth()) {
        throw fault(position, "the JSON is nested deeper than " + limits.depth());
      }
      int token = index.add(position, 0, 0);
      position++;
      int flags = first == '{' ? members(token, depth) : elements(depth);
      flags &= depth > SIMPLE_DEPTH ? ~JsonIndex.SIMPLE : ~0;
      index.close(token, flags);
      return (flags & JsonIndex.SIMPLE) != 0;
    } else if (first == '-' || isDigit(first)) {
      return number();
    } else if (takeWord("true") || takeWord("false") || takeWord("null")) {
      return true;
    }
    // The word is not shown, because in a damaged key file it is the secret.
    throw invalid(
        first == ']'
            ? "expected a value before the ]"
            : Character.isLetter(first) ? "a word that is not in quotes" : "expected a value");
  }

  /** Takes an object after its brace, and returns its flags. */
  private int members(int object, int depth) {
    int firstName = openNames;
    boolean isSimple = true;
    Set<String> names = null;
    if (!take('}')) {
      do {
        if (next() != '"') {
          throw invalid(
              next() == '}'
                  ? "a comma has no member after it"
                  : "expected a name in double quotes");
        }
        int name = index.size();
        boolean isAscii = string() == JsonIndex.ASCII;
        if (names == null && !(isAscii && isUnlikeEarlierNames(name, firstName))) {
          names = index.namesBetween(object, name);
        }
        // A name that is not ASCII always comes here.
        if (names != null) {
          String decoded = index.string(name);
          if (!isAscii && !Text.isUnicode(decoded)) {
            throw fault(index.start(name), "a name has a lone surrogate");
          } else if (!names.add(decoded)) {
            throw fault(index.start(name), "the name " + quote(decoded) + " is given twice");
          }
        }
        if (!take(':')) {
          throw invalid("expected a colon after the name");
        }
        isSimple &= value(depth + 1);
      } while (take(','));
      if (!take('}')) {
        throw invalid("expected a comma or the } that ends the object");
      }
    }
    openNames = firstName;
    return names != null ? 0 : JsonIndex.PLAIN_NAMES | (isSimple ? JsonIndex.SIMPLE : 0);
  }

  /** False means only that the names must be compared as strings. */
  private boolean isUnlikeEarlierNames(int name, int firstName) {
    int hash = 0;
    for (int i = index.start(name) + 1; i < index.end(name) - 1; i++) {
      hash = TwinNames.looseHash(hash, text[i]);
    }
    for (int i = firstName; i < openNames; i++) {
      if (nameHashes[i] == hash) {
        return false;
      }
    }
    if (openNames == nameHashes.length) {
      nameHashes = Arrays.copyOf(nameHashes, 2 * openNames);
    }
    nameHashes[openNames++] = hash;
    return openNames - firstName <= JsonIndex.MOST_PLAIN_NAMES;
  }

  /** Takes an array after its bracket, and returns its flags. */
  private int elements(int depth) {
    boolean isSimple = true;
    if (!take(']')) {
      do {
        isSimple &= value(depth + 1);
      } while (take(','));
      if (!take(']')) {
        throw invalid("expected a comma or the ] that ends the array");
      }
    }
    return isSimple ? JsonIndex.SIMPLE : 0;
  }

  /** Takes a string, and returns its flag. */
  private int string() {
    int start = position++;
    int flag = JsonIndex.ASCII;
    for (int next = skipPrintableAscii(); next != '"'; next = skipPrintableAscii()) {
      if (next == '\\') {
        escape();
        flag = JsonIndex.ESCAPED;
      } else if (next >= 0x7F) {
        position += characterLength(next);
        flag = flag == JsonIndex.ASCII ? JsonIndex.UNICODE : flag;
      } else {
        throw invalid("a string has a line break or another control character that is not escaped");
      }
    }
    position++;
    index.add(start, position, flag);
    return flag;
  }

  /** Returns the first byte that is a quote, a backslash, or not printable ASCII. */
  private int skipPrintableAscii() {
    byte[] bytes = text;
    int i = position;
    for (; i < bytes.length; i++) {
      byte next = bytes[i];
      if (next < ' ' || next == '"' || next == '\\' || next == 0x7F) {
        break;
      }
    }
    position = i;
    return at(i);
  }

  private void escape() {
    int kind = at(++position);
    if (kind != 'u' && JsonIndex.ESCAPES.indexOf(kind) < 0) {
      throw invalid("a backslash starts no known escape");
    }
    position++;
    for (int digits = kind == 'u' ? 4 : 0; digits > 0; digits--, position++) {
      if (!HexFormat.isHexDigit(at(position))) {
        throw invalid("an escape with u needs four hex digits");
      }
    }
  }

  /**
   * Checks one character as RFC 3629 does, so that it is no surrogate and has its shortest form.
   */
  private int characterLength(int first) {
    if (first == 0x7F) {
      return 1;
    }
    int length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    int lowest = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    int highest = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    boolean isValid = first >= 0xC2 && first <= 0xF4;
    for (int i = 1; i < length; i++, lowest = 0x80, highest = 0xBF) {
      isValid &= at(position + i) >= lowest && at(position + i) <= highest;
    }
    if (!isValid) {
      throw invalid("a broken character");
    }
    return length;
  }

  /** Takes a number, and returns whether it is a short integer that is spelled canonically. */
  private boolean number() {
    int start = position;
    position += at(position) == '-' ? 1 : 0;
    boolean startsWithZero = at(position) == '0';
    if (digits() > 1 && startsWithZero) {
      throw invalid("a number has a leading zero");
    }
    int wholeEnd = position;
    if (at(position) == '.') {
      position++;
      var unused = digits();
    }
    if (at(position) == 'e' || at(position) == 'E') {
      position += at(position + 1) == '+' || at(position + 1) == '-' ? 2 : 1;
      var unused = digits();
    }
    boolean isShortInteger =
        position == wholeEnd
            && position - start <= Math.min(JsonIndex.LONG_DIGITS, limits.numberSize());
    int token = index.add(start, position, isShortInteger ? JsonIndex.SIMPLE : 0);
    if (!isShortInteger) {
      try {
        var unused = JsonNumbers.parse(index.spelling(token), limits.numberSize());
      } catch (FormatException e) {
        throw fault(start, Objects.toString(e.getMessage()));
      }
    }
    return isShortInteger && !(startsWithZero && text[start] == '-');
  }

  private int digits() {
    int start = position;
    while (isDigit(at(position))) {
      position++;
    }
    if (position == start) {
      throw invalid("expected a digit");
    }
    return position - start;
  }

  private boolean takeWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      if (at(position + i) != word.charAt(i)) {
        return false;
      }
    }
    index.add(position, position + word.length(), 0);
    position += word.length();
    return true;
  }

  private int at(int offset) {
    return offset < text.length ? text[offset] & 0xFF : END;
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private FormatException invalid(String cause) {
    return fault(
        position, "not valid JSON: " + (position < text.length ? cause : "it ends too early"));
  }

  /** Adds the line and the column. A text in another encoding has neither. */
  private FormatException fault(int offset, String message) {
    try {
      var unused = Text.utf8(text);
    } catch (FormatException notUtf8) {
      return notUtf8;
    }
    int line = 1;
    int column = 1;
    for (int i = 0; i < offset; i++) {
      if (text[i] == '\n' || (text[i] == '\r' && at(i + 1) != '\n')) {
        line++;
        column = 1;
      } else if ((text[i] & 0xC0) != 0x80) {
        column++;
      }
    }
    return new FormatException("line " + line + ", column " + column + ": " + message);
  }
}
