package dev.boundpermit.core.internal.body;

import java.nio.ByteBuffer;

/**
 * Estimates, from above and without parsing it, how much heap a JSON body takes while it is
 * verified or decided on. Its length says little: each two bytes of {@code [[[[]]]]} become three
 * objects, and a body is parsed or copied up to three times. Not thread-safe.
 *
 * <p>The figures are for compressed references, as in any heap below 32 GB. {@code ParsingHeapTest}
 * holds them to what the verifier and the decider really use.
 */
public final class ParsingCost {
  private static final int BYTE = 12;

  /** A byte that the ledger stores as an escape, or that makes its string two bytes a letter. */
  private static final int ESCAPED_BYTE = 64;

  private static final int OBJECT = 260;
  private static final int ARRAY = 300;
  private static final int STRING = 130;
  private static final int NUMBER = 300;
  private static final int MEMBER = 130;
  private static final int COMMA = 16;

  private long total;
  private boolean inString;
  private boolean afterBackslash;
  private boolean inNumber;

  /** Counts the next part of the body, and leaves the buffer's position as it is. */
  public void add(ByteBuffer part) {
    for (int i = part.position(); i < part.limit(); i++) {
      byte next = part.get(i);
      total += inString ? inString(next) : BYTE + outsideStrings(next);
    }
  }

  /** Returns the estimate in bytes. */
  public long bytes() {
    return total;
  }

  private int inString(byte next) {
    inString = afterBackslash || next != '"';
    afterBackslash = !afterBackslash && next == '\\';
    return afterBackslash || next < ' ' || next > '~' ? ESCAPED_BYTE : BYTE;
  }

  private int outsideStrings(byte next) {
    boolean isDigit = next >= '0' && next <= '9';
    boolean startsNumber = isDigit && !inNumber;
    inNumber =
        isDigit
            || (inNumber
                && (next == '.' || next == 'e' || next == 'E' || next == '+' || next == '-'));
    inString = next == '"';
    return switch (next) {
      case '{' -> OBJECT;
      case '[' -> ARRAY;
      case '"' -> STRING;
      case ':' -> MEMBER;
      case ',' -> COMMA;
      default -> startsNumber ? NUMBER : 0;
    };
  }
}
