package dev.boundpermit.core.internal.sf;

import java.math.BigDecimal;
import java.util.Base64;

/** A structured field's plain value, RFC 9651 section 3.3. */
public sealed interface BareItem {
  BareItem TRUE = new Bool(true);

  record Int(long value) implements BareItem {}

  record Decimal(BigDecimal value) implements BareItem {}

  record Str(String value) implements BareItem {}

  record Token(String value) implements BareItem {}

  record Bool(boolean value) implements BareItem {}

  record Date(long epochSecond) implements BareItem {}

  record DisplayString(String value) implements BareItem {}

  /** A byte sequence, held as canonical base64 so that it is immutable and compares by value. */
  record Bytes(String base64) implements BareItem {
    public static Bytes of(byte[] bytes) {
      return new Bytes(Base64.getEncoder().encodeToString(bytes));
    }

    public byte[] decode() {
      return Base64.getDecoder().decode(base64);
    }
  }
}
