package dev.boundpermit.core.internal.body;

import dev.boundpermit.core.internal.json.JsonLimits;
import java.nio.ByteBuffer;

/**
 * Estimates, from above and without parsing it, how much heap a JSON body or a form takes while it
 * is verified or decided on. Its length says little: each two bytes of {@code [[[[]]]]} become
 * three objects, and a body is parsed or copied up to three times. Not thread-safe.
 *
 * <p>The figures are for compressed references, as in any heap below 32 GB. {@code ParsingHeapTest}
 * holds them to what the verifier and the decider really use.
 */
public final class ParsingCost {
  private static final int BYTE = 12;

  /** One letter outside Latin-1 makes Java use two bytes for each letter of its string. */
  private static final int WIDE_BYTE = 36;

  /** A byte that the ledger stores as an escape. */
  private static final int ESCAPED_BYTE = 64;

  private static final int OBJECT = 260;
  private static final int ARRAY = 300;
  private static final int STRING = 100;
  private static final int NUMBER = 260;
  private static final int COMMA = 16;
  private static final int MEMBER = 40;

  /** An object with more members than this is a hash map, in which each costs more. */
  private static final int FEW_MEMBERS = 16;

  private static final int MAP_MEMBER = 150;

  /** A form's name is split at its punctuation, and each part becomes a string. */
  private static final int FORM_NAME_BYTE = 80;

  private static final int FORM_PAIR = 1000;

  private final boolean isForm;
  private boolean inFormValue;

  /** How many members each open object has so far. The parser refuses anything deeper. */
  private final int[] members = new int[JsonLimits.HIGHEST.depth() + 1];

  private int depth;
  private long total;
  private boolean inString;
  private long narrowBytes;
  private boolean isWide;
  private boolean afterBackslash;
  private boolean inNumber;

  private ParsingCost(boolean isForm) {
    this.isForm = isForm;
  }

  public static ParsingCost ofJson() {
    return new ParsingCost(false);
  }

  /** Starts an estimate for a body of the type {@code application/x-www-form-urlencoded}. */
  public static ParsingCost ofForm() {
    return new ParsingCost(true);
  }

  /** Counts the next part of the body, and leaves the buffer's position as it is. */
  public void add(ByteBuffer part) {
    for (int i = part.position(); i < part.limit(); i++) {
      byte next = part.get(i);
      if (isForm) {
        total += inForm(next);
      } else {
        total += inString ? inString(next) : BYTE + outsideStrings(next);
      }
    }
  }

  /** Returns the estimate in bytes. */
  public long bytes() {
    return total;
  }

  private int inForm(byte next) {
    inFormValue = next != '&' && (inFormValue || next == '=');
    if (next == '&') {
      return FORM_PAIR;
    }
    // A control character becomes an escape of six letters in the action's JSON.
    return !inFormValue || next < ' ' ? FORM_NAME_BYTE : WIDE_BYTE;
  }

  private long inString(byte next) {
    boolean widens = !isWide && (next < 0 || (afterBackslash && next == 'u'));
    isWide |= widens;
    inString = afterBackslash || next != '"';
    afterBackslash = !afterBackslash && next == '\\';
    long forEarlierBytes = widens ? narrowBytes * (WIDE_BYTE - BYTE) : 0;
    narrowBytes++;
    if (afterBackslash || next < ' ' || next > '~') {
      return forEarlierBytes + ESCAPED_BYTE;
    }
    return forEarlierBytes + (isWide ? WIDE_BYTE : BYTE);
  }

  private int outsideStrings(byte next) {
    boolean isDigit = next >= '0' && next <= '9';
    boolean startsNumber = isDigit && !inNumber;
    inNumber = isDigit || (inNumber && ".eE+-".indexOf(next) >= 0);
    return switch (next) {
      case '{' -> {
        depth = Math.min(depth + 1, members.length - 1);
        members[depth] = 0;
        yield OBJECT;
      }
      case '}' -> {
        depth = Math.max(depth - 1, 0);
        yield 0;
      }
      case '"' -> {
        inString = true;
        isWide = false;
        narrowBytes = 0;
        yield STRING;
      }
      case ':' -> member(++members[depth]);
      case '[' -> ARRAY;
      case ',' -> COMMA;
      default -> startsNumber ? NUMBER : 0;
    };
  }

  private static int member(int number) {
    if (number == FEW_MEMBERS + 1) {
      return FEW_MEMBERS * (MAP_MEMBER - MEMBER) + MAP_MEMBER;
    }
    return number > FEW_MEMBERS ? MAP_MEMBER : MEMBER;
  }
}
