package dev.boundpermit.core.internal.sf;

import dev.boundpermit.core.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.Base64;

/** Parses plain values, RFC 9651 sections 4.2.3.1 to 4.2.10. */
final class BareItemParser {
  private BareItemParser() {}

  static BareItem parse(Cursor in) {
    if (in.peek() == '-' || Syntax.isDigit(in.peek())) {
      return number(in);
    } else if (in.take('"')) {
      return string(in);
    } else if (Syntax.startsToken(in.peek())) {
      return new BareItem.Token(in.takeWhile(Syntax::continuesToken));
    } else if (in.take(':')) {
      return bytes(in);
    } else if (in.take('?')) {
      return bool(in);
    } else if (in.take('@')) {
      return date(in);
    } else if (in.take('%')) {
      return displayString(in);
    }
    throw in.failure("expected a value");
  }

  private static BareItem number(Cursor in) {
    String sign = in.take('-') ? "-" : "";
    String whole = in.takeWhile(Syntax::isDigit);
    if (!in.take('.')) {
      if (whole.isEmpty() || whole.length() > 15) {
        throw in.failure("expected an integer of 1 to 15 digits");
      }
      return new BareItem.Int(Long.parseLong(sign + whole));
    }
    String fraction = in.takeWhile(Syntax::isDigit);
    if (whole.isEmpty() || whole.length() > 12 || fraction.isEmpty() || fraction.length() > 3) {
      throw in.failure("expected a decimal of 1 to 12 digits, a point, and 1 to 3 more");
    }
    return new BareItem.Decimal(new BigDecimal(sign + whole + '.' + fraction));
  }

  private static BareItem string(Cursor in) {
    String plain = in.takeWhile(c -> Syntax.isPrintable(c) && c != '"' && c != '\\');
    if (in.take('"')) {
      return new BareItem.Str(plain);
    }
    StringBuilder value = new StringBuilder(plain);
    while (!in.take('"')) {
      if (in.take('\\') && in.peek() != '"' && in.peek() != '\\') {
        throw in.failure("only a quote or a backslash can be escaped");
      }
      value.append(in.takePrintable());
    }
    return new BareItem.Str(value.toString());
  }

  private static BareItem bytes(Cursor in) {
    String encoded = in.takeWhile(c -> c != ':');
    in.expect(':');
    BareItem.Bytes bytes;
    try {
      bytes = BareItem.Bytes.of(Base64.getDecoder().decode(encoded));
    } catch (IllegalArgumentException e) {
      throw in.failure("expected base64 in the byte sequence that ends");
    }
    // Padding may be left out. No encoder sets the spare bits, and they would give one signature
    // sixteen spellings.
    if (!bytes.base64().startsWith(encoded)) {
      throw in.failure("stray bits in the byte sequence that ends");
    }
    return bytes;
  }

  private static BareItem bool(Cursor in) {
    if (in.take('1')) {
      return BareItem.TRUE;
    }
    in.expect('0');
    return new BareItem.Bool(false);
  }

  private static BareItem date(Cursor in) {
    if (number(in) instanceof BareItem.Int seconds) {
      return new BareItem.Date(seconds.value());
    }
    throw in.failure("expected a date in whole seconds");
  }

  private static BareItem displayString(Cursor in) {
    in.expect('"');
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    while (!in.take('"')) {
      bytes.write(in.take('%') ? hexDigit(in) * 16 + hexDigit(in) : in.takePrintable());
    }
    return new BareItem.DisplayString(Text.utf8(bytes.toByteArray()).toString());
  }

  private static int hexDigit(Cursor in) {
    int digit = "0123456789abcdef".indexOf(in.takePrintable());
    if (digit < 0) {
      throw in.failure("expected a lower-case hex digit");
    }
    return digit;
  }
}
