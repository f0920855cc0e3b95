package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The result of sending a rule's form. Only the settings whose fields were changed are written, so
 * whatever the form cannot show stays as it is, and so do another person's changes to the rest.
 *
 * @param errors by setting, or under the empty name if they are of none. The text may be saved only
 *     if there are none.
 * @param conflicts the settings whose error says that someone else has changed them
 */
public record RuleEdit(String yaml, Map<String, String> errors, Set<String> conflicts) {
  private static final Pattern PLACE =
      Pattern.compile("line \\d+, policies\\[\\d+]\\.(\\w+)\\S*?: (.*)");

  private static final Pattern AMBIGUOUS =
      Pattern.compile("(?<![0-9.])[1-9][0-9]{0,2}\\.[0-9]{3}(?![0-9])");

  public RuleEdit(String yaml, Map<String, String> errors) {
    this(yaml, errors, Set.of());
  }

  /** Adds a rule to a valid file. */
  public static RuleEdit add(String yaml, Map<String, String> typed) {
    Map<String, String> errors = ambiguousAmounts(Map.of(), typed);
    Map<String, Object> rule = new LinkedHashMap<>();
    forEachSetting(
        errors,
        setting ->
            Optional.ofNullable(new RuleSettings(typed).value(setting))
                .ifPresent(value -> rule.put(setting, value)));
    if (!rule.containsKey("action_type")) {
      errors.put("action_type", "Give the name under which agents ask for the action.");
    }
    return errors.isEmpty()
        ? checked(new PolicyText(yaml).withRule(rule), errors)
        : new RuleEdit(yaml, errors);
  }

  /**
   * Changes a rule of a valid file.
   *
   * @param shown the rule as the form first showed it
   * @param overwrites the settings to replace even if someone else has changed them since
   */
  public static RuleEdit change(
      String yaml,
      String type,
      Map<String, Object> shown,
      Map<String, String> typed,
      Set<String> overwrites) {
    PolicySet policies = PolicySet.parse(yaml);
    Map<String, Object> current = PolicyData.of(policies).rule(type);
    RuleSettings before = new RuleSettings(RuleFields.of(shown));
    RuleSettings after = new RuleSettings(typed);
    Map<String, String> errors = ambiguousAmounts(before.fields(), typed);
    Map<String, @Nullable Object> changes = new LinkedHashMap<>();
    Set<String> conflicts = new HashSet<>();
    forEachSetting(
        errors,
        setting -> {
          if (Objects.equals(before.value(setting), after.value(setting))) {
            return;
          } else if (!overwrites.contains(setting)
              && !Objects.equals(shown.get(setting), current.get(setting))) {
            conflicts.add(setting);
            throw new FormatException(
                "someone else has changed this meanwhile, to "
                    + YamlOutput.inline(current.getOrDefault(setting, "nothing"))
                    + ". Save again to replace that with yours");
          }
          if (!RuleSettings.PLAIN.contains(setting)
              && !formShowsExactly(yaml, policies, type, setting)) {
            throw new FormatException(
                "this setting has a value that the form cannot show exactly, so change it in the editor");
          }
          changes.put(setting, after.value(setting));
        });
    if (changes.containsKey("action_type") && changes.get("action_type") == null) {
      errors.put("action_type", "Give the name under which agents ask for the action.");
    }
    PolicyText text = new PolicyText(yaml);
    // The rule is found by its name, so that changes last.
    for (String setting :
        changes.keySet().stream().sorted(Comparator.comparing("action_type"::equals)).toList()) {
      text =
          new SmallestChange(type)
              .apply(text, setting, before.value(setting), changes.get(setting));
    }
    return errors.isEmpty() ? checked(text, errors) : new RuleEdit(yaml, errors, conflicts);
  }

  /** Tells whether writing a setting back from its own fields gives the same policies. */
  private static boolean formShowsExactly(
      String yaml, PolicySet policies, String type, String setting) {
    Object value =
        new RuleSettings(RuleFields.of(PolicyData.of(policies).rule(type))).value(setting);
    return PolicyCheck.of(new PolicyText(yaml).withSetting(type, setting, value).text())
        .policies()
        .equals(Optional.of(policies));
  }

  /** Much of the world writes eight thousand as 8.000, which the loader reads as eight. */
  private static Map<String, String> ambiguousAmounts(
      Map<String, String> shown, Map<String, String> typed) {
    Map<String, String> errors = new LinkedHashMap<>();
    typed.forEach(
        (name, text) -> {
          Matcher amount = AMBIGUOUS.matcher(text);
          if (name.matches(".*\\.(amount|above|min|max|eur_day|eur_month)")
              && !text.equals(shown.get(name))
              && amount.find()) {
            errors.put(
                name,
                amount.group()
                    + " can be read in two ways. Write "
                    + amount.group().replace(".", "")
                    + ", or "
                    + amount.group()
                    + "0 for the fraction.");
          }
        });
    return errors;
  }

  private static void forEachSetting(Map<String, String> errors, Consumer<String> work) {
    for (String setting : RuleSettings.ALL) {
      try {
        work.accept(setting);
      } catch (FormatException e) {
        errors.put(setting, e.getMessage() + ".");
      }
    }
  }

  private static RuleEdit checked(PolicyText text, Map<String, String> errors) {
    for (String refusal : PolicyCheck.of(text.text()).refusals()) {
      Matcher place = PLACE.matcher(refusal);
      boolean hasField = place.matches() && RuleSettings.ALL.contains(place.group(1));
      errors.merge(
          hasField ? place.group(1) : "",
          (hasField
                  ? place.group(2)
                  : refusal.replaceFirst("^line \\d+, (policies\\[\\d+]: )?", ""))
              + '.',
          (one, other) -> one + ' ' + other);
    }
    return new RuleEdit(text.text(), errors);
  }
}
