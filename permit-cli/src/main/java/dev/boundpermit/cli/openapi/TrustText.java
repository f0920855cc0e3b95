package dev.boundpermit.cli.openapi;

import static dev.boundpermit.core.internal.text.YamlText.string;

import dev.boundpermit.core.internal.text.YamlText;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.ActionType.Body;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;

/** Writes the recipient's trust file. */
final class TrustText {
  private TrustText() {}

  static String of(Parties parties, List<OpenOperation> open, List<RoutePlan.Guard> guards) {
    StringBuilder text = new StringBuilder();
    text.append(
        "# What the API accepts. notes.txt says where this differs from the OpenAPI file.\n");
    text.append("audience: " + string(parties.audience()) + '\n');
    text.append("presenter_keys:\n  - " + parties.agent().toJwk() + "\n\naction_types:\n");
    open.forEach(operation -> text.append(actionType(operation.layout().type())));
    if (!guards.isEmpty()) {
      text.append(
          "\n  # No issuer may grant these. They keep other permits away from closed operations.\n");
    }
    Map<String, Integer> counts = new HashMap<>();
    for (RoutePlan.Guard guard : guards) {
      String name = guard.closed().name();
      int count = counts.merge(name, 1, Integer::sum);
      text.append(
          "  %s: {route: %s}\n"
              .formatted(
                  string(name + "/closed" + (count > 1 ? "-" + count : "")),
                  string(guard.route().toString())));
    }
    text.append("\nissuers:\n  - issuer: " + string(parties.issuerName()));
    text.append("\n    keys:\n      - " + parties.issuer().toJwk());
    text.append(
        "\n    # Each limit is optional, so that it is checked on the request and not on the permit's"
            + "\n    # copy, which may leave values out. The policies say what is required.\n    may_grant:\n");
    for (OpenOperation operation : open) {
      text.append(
          "      "
              + string(operation.operation().type())
              + (operation.bounds().isEmpty() ? ": []\n" : ":\n"));
      operation.bounds().forEach(bound -> text.append(limit(bound)));
      if (text.length() > Translation.MOST_WRITTEN) {
        break;
      }
    }
    return text.toString();
  }

  private static String actionType(ActionType type) {
    StringJoiner settings = new StringJoiner(", ", "  " + string(type.name()) + ": {", "}\n");
    settings.add("route: " + string(type.route()));
    addList(settings, "query", type.query());
    addList(settings, "query_lists", type.queryLists());
    addList(settings, "headers", type.headers());
    Body usual = ActionType.builder(type.name(), type.route()).build().body();
    if (type.body() != usual) {
      settings.add("body: " + type.body().name().toLowerCase(Locale.ROOT));
    }
    addList(settings, "body_repeats", type.bodyRepeats());
    type.contentType().ifPresent(name -> settings.add("content_type: " + string(name)));
    return settings.toString();
  }

  private static void addList(StringJoiner settings, String name, Set<String> values) {
    if (!values.isEmpty()) {
      settings.add(name + ": " + YamlText.list(new TreeSet<>(values)));
    }
  }

  private static String limit(Bound bound) {
    StringJoiner settings = new StringJoiner(", ", "        - {", "}\n");
    Optional.ofNullable(bound.each()).ifPresent(array -> settings.add("each: " + string(array)));
    if (!bound.at().isEmpty()) {
      settings.add("at: " + string(bound.at()));
    }
    List<String> choices = bound.allowed().choices();
    return settings
        .add(bound.nullable() ? "optional: true, nullable: true" : "optional: true")
        .add(
            choices.isEmpty() ? bound.allowed().rangeInYaml() : "one_of: " + YamlText.list(choices))
        .toString();
  }
}
