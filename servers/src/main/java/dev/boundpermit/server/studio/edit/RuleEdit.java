package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
 */
public record RuleEdit(String yaml, Map<String, String> errors) {
  private static final Pattern PLACE =
      Pattern.compile("line \\d+, policies\\[\\d+]\\.(\\w+)\\S*?: (.*)");

  /** Adds a rule to a valid file. */
  public static RuleEdit add(String yaml, Map<String, String> typed) {
    Map<String, String> errors = new LinkedHashMap<>();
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
   * @param overwrites whether to replace a setting that someone else has changed since
   */
  public static RuleEdit change(
      String yaml,
      String type,
      Map<String, Object> shown,
      Map<String, String> typed,
      boolean overwrites) {
    PolicySet policies = PolicySet.parse(yaml);
    Map<String, Object> current = PolicyData.of(policies).rule(type);
    RuleSettings before = new RuleSettings(RuleFields.of(shown));
    RuleSettings after = new RuleSettings(typed);
    Map<String, String> errors = new LinkedHashMap<>();
    Map<String, @Nullable Object> changes = new LinkedHashMap<>();
    forEachSetting(
        errors,
        setting -> {
          if (Objects.equals(before.value(setting), after.value(setting))) {
            return;
          } else if (!overwrites && !Objects.equals(shown.get(setting), current.get(setting))) {
            throw new FormatException(
                "someone else has changed this meanwhile, to "
                    + YamlOutput.inline(current.getOrDefault(setting, "nothing"))
                    + ". Save again to replace that with yours");
          }
          PolicyText same =
              new PolicyText(yaml)
                  .withSetting(
                      type, setting, new RuleSettings(RuleFields.of(current)).value(setting));
          if (!PolicyCheck.of(same.text()).policies().equals(Optional.of(policies))) {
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
      text = text.withSetting(type, setting, changes.get(setting));
    }
    return errors.isEmpty() ? checked(text, errors) : new RuleEdit(yaml, errors);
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
