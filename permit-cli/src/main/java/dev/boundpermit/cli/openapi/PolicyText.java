package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.YamlText.string;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.YamlText;
import dev.boundpermit.verifier.trust.ActionType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Writes the decider's policies. They repeat the trust's limits as far as a policy can say them, so
 * that nobody is asked about a request that the recipient would refuse.
 */
final class PolicyText {
  /** A policy refuses a pointer with a star, an empty step or the step "-". */
  private static final Pattern UNNAMEABLE = Pattern.compile("\\*|/-?(/|$)");

  private static final Pattern PLAIN = Pattern.compile("/[\\w-]+");

  private PolicyText() {}

  static String of(Parties parties, List<OpenOperation> open) {
    StringBuilder text =
        new StringBuilder(
            """
            # What agents may do. A read is automatic (tier 1), and a person approves every write (tier 3).
            # To make a write automatic, give it tier 2, limits, and no_undo or a compensating_command.
            policies:
            """);
    String audience = "&api " + string(parties.audience());
    String keys = "&recipient\n      - " + parties.recipient().toJwk();
    for (OpenOperation entry : open) {
      Operation operation = entry.operation();
      text.append(
          "  - action_type: "
              + string(operation.name())
              + "  # "
              + entry.layout().type().route()
              + '\n');
      text.append(
          operation.isRead()
              ? "    tier: 1\n    no_undo: a read changes nothing\n"
              : "    tier: 3\n");
      text.append("    dry_run: false\n" + bounds(entry));
      text.append("    bound_permit_action_type: " + string(operation.type()) + '\n');
      text.append("    present_bound: " + audience + "\n    confirmed_by: " + keys + "\n\n");
      audience = "*api";
      keys = "*recipient";
      if (text.length() > Translation.MOST_WRITTEN) {
        break;
      }
    }
    return text.substring(0, text.length() - 1);
  }

  private static String bounds(OpenOperation entry) {
    Layout layout = entry.layout();
    // Once a strict policy points into an object, that object may hold only what the policy names.
    boolean isFlat = !layout.isOpenEnded() && layout.type().body() != ActionType.Body.VALUE;
    List<Bound> bounds =
        entry.bounds().stream()
            .filter(
                bound ->
                    bound.each() == null
                        && (bound.depth() == 1 || !isFlat)
                        && isNameable(bound.at()))
            // A policy's bound denies a null.
            .filter(bound -> !bound.nullable())
            // An enum in a policy demands the value.
            .filter(bound -> bound.required() || bound.allowed().choices().isEmpty())
            .toList();
    boolean strict =
        !layout.isOpenEnded()
            && bounds.stream().allMatch(bound -> bound.depth() == 1)
            && layout.members().stream().allMatch(PolicyText::isNameable);
    Set<String> required = new LinkedHashSet<>();
    Set<String> optional = new LinkedHashSet<>();
    for (Member member : layout.members()) {
      if (isNameable(member) && (member.required() || strict)) {
        (member.required() ? required : optional).add(parameter(BoundsFinder.step(member.name())));
      }
    }
    StringJoiner numeric = new StringJoiner(", ", "      numeric: {", "}\n").setEmptyValue("");
    StringJoiner choices = new StringJoiner(", ", "      enum: {", "}\n").setEmptyValue("");
    for (Bound bound : bounds) {
      String name = parameter(bound.at());
      (bound.required() ? required : optional).add(name);
      if (bound.allowed().choices().isEmpty()) {
        numeric.add(string(name) + ": {" + bound.allowed().rangeInYaml() + '}');
      } else {
        choices.add(string(name) + ": " + YamlText.list(bound.allowed().choices()));
      }
    }
    String settings =
        (required.isEmpty() ? "" : "      required: " + YamlText.list(required) + '\n')
            + (optional.isEmpty() ? "" : "      optional: " + YamlText.list(optional) + '\n')
            + numeric
            + choices
            + (strict ? "" : "      strict_params: false\n");
    return settings.isEmpty() ? "" : "    bounds:\n" + settings;
  }

  private static boolean isNameable(Member member) {
    String name = member.name();
    return Text.shorten(name).equals(name)
        && Text.isUnicode(name)
        && isNameable(BoundsFinder.step(name));
  }

  private static boolean isNameable(String pointer) {
    return !UNNAMEABLE.matcher(pointer).find();
  }

  private static String parameter(String pointer) {
    return PLAIN.matcher(pointer).matches() ? pointer.substring(1) : pointer;
  }
}
