package dev.boundpermit.core;

import java.util.Optional;

/** How a recipient knows that a permit still stands. Later constants are stronger. */
public enum Currentness {
  /** The permit stands until it expires. */
  TIME_BOUNDED("time-bounded"),
  /** The recipient must also learn from a signed, fresh status that it was not revoked. */
  STATUS_CHECKED("status-checked");

  private final String code;

  Currentness(String code) {
    this.code = code;
  }

  /** Returns the mode that a permit or a trust file spells this way. */
  public static Optional<Currentness> fromCode(String code) {
    for (Currentness mode : values()) {
      if (mode.code.equals(code)) {
        return Optional.of(mode);
      }
    }
    return Optional.empty();
  }

  /** Returns the spelling in a permit, such as {@code time-bounded}. */
  public String code() {
    return code;
  }
}
