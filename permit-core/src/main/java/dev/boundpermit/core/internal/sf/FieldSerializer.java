package dev.boundpermit.core.internal.sf;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** Writes structured fields in their one strict form, RFC 9651 section 4.1. */
public final class FieldSerializer {
  private static final long MAX_INTEGER = 999_999_999_999_999L;

  private final StringBuilder out = new StringBuilder(256);

  private FieldSerializer() {}

  public static String dictionary(Map<String, Member> members) {
    FieldSerializer writer = new FieldSerializer();
    members.forEach(
        (key, member) -> {
          writer.separate();
          writer.key(key);
          if (member instanceof Member.Item item && item.value().equals(BareItem.TRUE)) {
            writer.parameters(item.parameters());
          } else {
            writer.out.append('=');
            writer.write(member);
          }
        });
    return writer.out.toString();
  }

  public static String list(List<? extends Member> members) {
    FieldSerializer writer = new FieldSerializer();
    for (Member member : members) {
      writer.separate();
      writer.write(member);
    }
    return writer.out.toString();
  }

  public static String member(Member member) {
    FieldSerializer writer = new FieldSerializer();
    writer.write(member);
    return writer.out.toString();
  }

  private void separate() {
    if (!out.isEmpty()) {
      out.append(", ");
    }
  }

  private void write(Member member) {
    if (member instanceof Member.Item item) {
      bare(item.value());
    } else if (member instanceof Member.InnerList inner) {
      out.append('(');
      for (int i = 0; i < inner.items().size(); i++) {
        out.append(i == 0 ? "" : " ");
        write(inner.items().get(i));
      }
      out.append(')');
    }
    parameters(member.parameters());
  }

  private void parameters(Map<String, BareItem> parameters) {
    parameters.forEach(
        (key, value) -> {
          out.append(';');
          key(key);
          if (!value.equals(BareItem.TRUE)) {
            out.append('=');
            bare(value);
          }
        });
  }

  private void key(String key) {
    word("key", key, Syntax::startsKey, Syntax::continuesKey);
  }

  private void bare(BareItem item) {
    if (item instanceof BareItem.Str string) {
      string(string.value());
    } else if (item instanceof BareItem.Int integer) {
      integer(integer.value());
    } else if (item instanceof BareItem.Bytes bytes) {
      out.append(':').append(bytes.base64()).append(':');
    } else if (item instanceof BareItem.Token token) {
      word("token", token.value(), Syntax::startsToken, Syntax::continuesToken);
    } else if (item instanceof BareItem.Bool bool) {
      out.append(bool.value() ? "?1" : "?0");
    } else if (item instanceof BareItem.Decimal decimal) {
      decimal(decimal.value());
    } else if (item instanceof BareItem.Date date) {
      out.append('@');
      integer(date.epochSecond());
    } else if (item instanceof BareItem.DisplayString display) {
      displayString(display.value());
    }
  }

  private void word(String kind, String word, IntPredicate first, IntPredicate rest) {
    if (word.isEmpty() || !first.test(word.charAt(0)) || !new Cursor(word).hasOnly(rest)) {
      throw new FormatException(quote(word) + " is not a structured field's " + kind);
    }
    out.append(word);
  }

  private void integer(long value) {
    if (value > MAX_INTEGER || value < -MAX_INTEGER) {
      throw new FormatException(value + " has more than 15 digits");
    }
    out.append(value);
  }

  private void decimal(BigDecimal value) {
    BigDecimal rounded = value.setScale(3, RoundingMode.HALF_EVEN).stripTrailingZeros();
    if (rounded.precision() - rounded.scale() > 12) {
      throw new FormatException(value + " has more than 12 digits before its point");
    }
    out.append(rounded.setScale(Math.max(1, rounded.scale())).toPlainString());
  }

  private void string(String value) {
    out.append('"');
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (!Syntax.isPrintable(c)) {
        throw new FormatException(quote(value) + " is not printable ASCII");
      }
      if (c == '"' || c == '\\') {
        out.append('\\');
      }
      out.append(c);
    }
    out.append('"');
  }

  private void displayString(String value) {
    out.append("%\"");
    for (byte b : value.getBytes(UTF_8)) {
      if (b == '%' || b == '"' || !Syntax.isPrintable(b)) {
        out.append('%').append(HexFormat.of().toHexDigits(b));
      } else {
        out.append((char) b);
      }
    }
    out.append('"');
  }
}
