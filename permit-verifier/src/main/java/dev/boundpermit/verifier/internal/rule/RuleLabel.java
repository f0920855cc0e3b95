package dev.boundpermit.verifier.internal.rule;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.regex.Pattern;

/** The name, version and mode of a rule of step 12, as the audit log shows them. */
public record RuleLabel(String name, String version, Mode mode) {
  /** The prefix of the rule names in the verifier's own events. */
  public static final String RESERVED = "boundpermit.";

  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9._/:+-]{1,64}");

  public RuleLabel {
    requireWord("name", name);
    requireWord("version", version);
    requireNonNull(mode, "mode");
    if (name.startsWith(RESERVED)) {
      throw new FormatException("a rule's name must not start with " + RESERVED);
    }
  }

  private static void requireWord(String what, String text) {
    if (!WORD.matcher(text).matches()) {
      throw new FormatException(
          "a rule's "
              + what
              + " has from 1 to 64 letters, digits and . _ - / : +, unlike "
              + quote(text));
    }
  }
}
