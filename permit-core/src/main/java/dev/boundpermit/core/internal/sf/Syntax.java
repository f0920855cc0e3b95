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
      char c = text.charAt(i);
      if ((c < ' ' && c != '\t') || c == 0x7F || c > 0xFF) {
        return false;
      }
    }
    return true;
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
