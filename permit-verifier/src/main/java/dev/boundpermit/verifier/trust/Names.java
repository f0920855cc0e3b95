package dev.boundpermit.verifier.trust;

import dev.boundpermit.core.internal.text.FormatException;

/** Checks the names that trust is made of. */
final class Names {

  private Names() {}

  static String nonEmpty(String setting, String value) {
    if (value.isEmpty()) {
      throw new FormatException(setting + " must not be empty");
    }
    return value;
  }
}
