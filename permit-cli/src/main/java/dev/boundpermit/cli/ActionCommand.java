package dev.boundpermit.cli;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.internal.step.LimitedValues;
import dev.boundpermit.verifier.route.DerivedAction;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "action",
    description = "Prints the type and the action that a recipient will find in a request.")
final class ActionCommand extends Subcommand {
  @Mixin private DerivationOptions request;

  @Option(
      names = "--limits",
      description = "Also show what each of the trust's limits finds in the action.")
  private boolean showsLimits;

  ActionCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    DerivationOptions.Derivation found = request.derive(terminal);
    DerivedAction derived = found.derived();
    Action action = derived.action();
    List<List<String>> limits = showsLimits ? limits(found.trust(), derived) : List.of();
    if (json) {
      Map<String, @Nullable Object> result =
          new LinkedHashMap<>(
              members(
                  "type", derived.type(), "action", action.members(), "digest", action.digest()));
      if (showsLimits) {
        result.put(
            "limits",
            limits.stream()
                .map(
                    row ->
                        members(
                            "of",
                            row.get(0),
                            "at",
                            row.get(1),
                            "allows",
                            row.get(2),
                            "result",
                            row.get(3)))
                .toList());
      }
      terminal.json(result);
    } else {
      terminal.line(derived.type());
      terminal.json(action.members());
      if (showsLimits) {
        terminal.table(List.of("LIMIT OF", "AT", "ALLOWS", "RESULT"), limits);
      }
    }
    return Exit.OK;
  }

  private static List<List<String>> limits(Trust trust, DerivedAction derived) {
    List<List<String>> rows = new ArrayList<>();
    BiConsumer<String, Map<String, List<Limit>>> add =
        (owner, byType) -> {
          for (Limit limit : byType.getOrDefault(derived.type(), List.of())) {
            String at =
                limit.array().map(array -> "each " + array + ' ').orElse("") + limit.actionAt();
            rows.add(
                List.of(
                    owner,
                    at.strip(),
                    limit.toString(),
                    LimitedValues.explain(limit, derived.action().members())));
          }
        };
    trust.issuers().forEach((name, issuer) -> add.accept(name, issuer.mayGrant()));
    trust.rules().forEach(rule -> add.accept("the rule " + rule.name(), rule.limits()));
    return rows;
  }
}
