package dev.boundpermit.core.internal.sf;

/** The character classes of RFC 9651. */
public final class Syntax {
  private Syntax() {}

  /** Tells whether text is an HTTP token, as methods and field names are. */
  public static boolean isHttpToken(String text) {
    return !text.isEmpty() && new Cursor(text).hasOnly(Syntax::isTchar);
  }

  /** Tells whether HTTP can carry this text as a field's value, with a byte for each character. */
  public static boolean isFieldValue(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (!fitsInAField(text.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the text with a space for each character that a field's value cannot have. */
  public static String toFieldValue(String text) {
    if (isFieldValue(text)) {
      return text;
    }
    StringBuilder value = new StringBuilder();
    text.codePoints().forEach(c -> value.append(fitsInAField(c) ? (char) c : ' '));
    return value.toString();
  }

  private static boolean fitsInAField(int c) {
    return (c >= ' ' || c == '\t') && c != 0x7F && c <= 0xFF;
  }

  static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  static boolean isPrintable(int c) {
    return c >= ' ' && c <= '~';
  }

  static boolean startsKey(int c) {
    return (c >= 'a' && c <= 'z') || c == '*';
  }

  static boolean continuesKey(int c) {
    return startsKey(c) || isDigit(c) || c == '_' || c == '-' || c == '.';
  }

  static boolean startsToken(int c) {
    return startsKey(c) || (c >= 'A' && c <= 'Z');
  }

  static boolean continuesToken(int c) {
    return isTchar(c) || c == ':' || c == '/';
  }

  private static boolean isTchar(int c) {
    return startsToken(c) || isDigit(c) || "!#$%&'+-.^_`|~".indexOf(c) >= 0;
  }
}
