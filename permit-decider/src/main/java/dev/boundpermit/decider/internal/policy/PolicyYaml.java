package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.yaml.YamlDialect;
import dev.boundpermit.core.internal.yaml.YamlReader;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The YAML of a policy file: version 1.1 as onedoor reads it, aliases and merges included. */
record PolicyYaml(Refusals refusals) implements YamlDialect {
  private static final Set<String> TRUE = Set.of("true", "yes", "on");

  /** These settings are safeguards, and onedoor does not have them, so none may be null. */
  private static final Set<String> NEVER_NULL =
      Set.of(
          "confirmed_by",
          "currentness",
          "callers",
          "cost",
          "limits",
          "approval",
          "second_admin",
          "tool_definition");

  /** The places in which a null is kept: where its name matters, and inside those settings. */
  private static final Pattern KEEP_NULL =
      Pattern.compile(
          "effects|.*\\.bounds\\.(numeric|enum)|policies\\[\\d+]\\.cost|.*\\.(limits|approval)\\[\\d+].*");

  private static final Pattern ONE_OF = Pattern.compile(".*\\.when(\\[\\d+])?\\.one_of\\[\\d+]");
  private static final Pattern SEPARATOR = Pattern.compile("[\\s,;|]");

  static Setting read(String text, Refusals refusals) {
    return YamlReader.read(text, Rules.MAX_SIZE, new PolicyYaml(refusals));
  }

  @Override
  public boolean allowsAliasesAndTags() {
    return true;
  }

  @Override
  public Object bool(String word) {
    return TRUE.contains(Text.lowerAscii(word));
  }

  @Override
  public Object number(String text) {
    String digits = text.replace("_", "");
    // To YAML, 010 is eight.
    Optional<BigDecimal> plain =
        Amounts.of(digits).filter(amount -> !digits.matches("[+-]?0[0-9]+"));
    return plain.isPresent()
        ? plain.get()
        : JsonNumbers.parse(digits, JsonLimits.DEFAULT.numberSize());
  }

  /** A setting that is null is left out. An effect or a parameter that is null is still named. */
  @Override
  public boolean keepsNull(String parentPath, String name) {
    return NEVER_NULL.contains(name) || KEEP_NULL.matcher(parentPath).matches();
  }

  /** A value of {@code one_of} that nothing equals would never ask for the approval. */
  @Override
  public Optional<String> slipWithoutQuotes(String path, String text) {
    if (!ONE_OF.matcher(path).matches()) {
      return Optional.empty();
    } else if (text.contains("*")) {
      return Optional.of(
          "one_of has no wildcards; list each value, or put this one in quotes if the star is part of it");
    }
    return SEPARATOR.matcher(text).find()
        ? Optional.of(
            "YAML reads this as one value; write several as [a, b], or put it in quotes if it is one")
        : Optional.empty();
  }

  @Override
  public String pathOf(String parentPath, String name) {
    String step = name.matches("[\\w.-]{1,60}") ? name : quote(name);
    return parentPath.isEmpty() ? step : parentPath + '.' + step;
  }

  @Override
  public boolean refuses(FormatException mistake) {
    refusals.add(mistake);
    return true;
  }
}
