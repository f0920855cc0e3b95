package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.text.Text;
import java.util.Locale;

/** Converts between an enum constant and the lower-case name by which a ledger row stores it. */
public final class EnumCodes {
  private EnumCodes() {}

  public static String code(Enum<?> constant) {
    return Text.lowerAscii(constant.name());
  }

  public static <E extends Enum<E>> E constant(Class<E> type, String code) {
    return Enum.valueOf(type, code.toUpperCase(Locale.ROOT));
  }
}
