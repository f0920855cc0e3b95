package dev.boundpermit.core.internal.sf;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.function.IntPredicate;

/** A position in a field's value. */
final class Cursor {
  static final int END = -1;

  private final String text;
  private int position;

  Cursor(String text) {
    this.text = text;
  }

  int peek() {
    return position < text.length() ? text.charAt(position) : END;
  }

  /** Takes the next character if it is the one given. */
  boolean take(char expected) {
    if (peek() != expected) {
      return false;
    }
    position++;
    return true;
  }

  /** Takes the text given if it comes next. */
  boolean take(String expected) {
    if (!text.startsWith(expected, position)) {
      return false;
    }
    position += expected.length();
    return true;
  }

  void expect(char expected) {
    if (!take(expected)) {
      throw failure("expected '" + expected + "'");
    }
  }

  /** Takes the next character, which must be printable ASCII. */
  char takePrintable() {
    if (!Syntax.isPrintable(peek())) {
      throw failure("expected a printable character or a closing quote");
    }
    return text.charAt(position++);
  }

  String takeWhile(IntPredicate wanted) {
    int start = position;
    skipWhile(wanted);
    return text.substring(start, position);
  }

  void skipWhile(IntPredicate unwanted) {
    while (position < text.length() && unwanted.test(text.charAt(position))) {
      position++;
    }
  }

  boolean hasOnly(IntPredicate wanted) {
    skipWhile(wanted);
    return peek() == END;
  }

  FormatException failure(String cause) {
    return new FormatException(cause + " at character " + (position + 1));
  }
}
