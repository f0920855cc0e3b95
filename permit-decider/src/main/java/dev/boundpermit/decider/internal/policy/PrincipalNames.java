package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.regex.Pattern;

/**
 * The names of principals and of groups. They are ASCII, so that no letter of another script can
 * pass for a colleague's name.
 */
public final class PrincipalNames {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@+:/-]{0,99}");

  private PrincipalNames() {}

  /** Returns the name, or throws a {@code FormatException}. */
  public static String require(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new FormatException(
          "the name of a principal or a group has at most 100 ASCII letters, digits and signs from ._@+:/- with no space, and starts with a letter or a digit");
    }
    return name;
  }
}
