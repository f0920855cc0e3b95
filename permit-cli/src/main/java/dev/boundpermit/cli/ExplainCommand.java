package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.cli.cases.TemporaryDecider;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Explanation;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.decider.DecideBody;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Shows how one request would be decided. */
@Command(
    name = "explain",
    description =
        "Shows which checks a request goes through, what each sees, and what decides. It changes nothing.")
final class ExplainCommand extends Subcommand {
  @Parameters(
      paramLabel = "REQUEST",
      description = "The JSON body of POST /v1/decide, or - for standard input.")
  private Path request;

  @Option(
      names = "--caller",
      paramLabel = "NAME",
      description = "Who asks. It is required with a database.")
  private @Nullable String caller;

  @Mixin private DeciderDatabase database;

  @Option(
      names = "--policies",
      paramLabel = "FILE",
      description = "Use this file in place of a database, with nothing spent yet.")
  private @Nullable Path policies;

  @Option(
      names = "--group",
      paramLabel = "GROUP",
      description = "With --policies: a group that the caller is in. It may be repeated.")
  private List<String> groups = new ArrayList<>();

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "With --policies: the zone of days and months. Default: UTC.")
  private @Nullable String zone;

  @Mixin private TimeOption time;

  @Spec private @Nullable CommandSpec spec;

  ExplainCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    Explanation explanation = policies == null ? inDatabase() : underFile(policies);
    ExplanationView view = new ExplanationView(explanation);
    if (json) {
      terminal.json(view.json());
    } else {
      view.lines().forEach(terminal::line);
      terminal.line(
          "The answer would be "
              + explanation.kind().code()
              + ", with the reason "
              + explanation.reason().code()
              + '.');
    }
    return Exit.OK;
  }

  private Explanation underFile(Path file) throws IOException {
    if (isGiven("--db")) {
      throw new FormatException("give either --policies or --db");
    }
    ActionRequest asked = read();
    String name = Objects.requireNonNullElse(caller, TemporaryDecider.USUAL_CALLER);
    try (TemporaryDecider temporary =
        new TemporaryDecider(
            PolicyCommands.usable(file, terminal),
            zone == null ? ZoneOffset.UTC : AdminCommands.Zone.parse(zone),
            time.clock(),
            groups.isEmpty()
                ? Map.of()
                : Map.of(name, Principal.Settings.of(Role.DECIDE).inGroups(groups)))) {
      return temporary.decider().explain(Caller.named(name), asked);
    }
  }

  private Explanation inDatabase() throws Exception {
    String name = caller;
    if (!database.isGiven()) {
      throw new FormatException("give the policy file as --policies, or the database as --db");
    } else if (Stream.of("--group", "--zone", "--now").anyMatch(this::isGiven)) {
      throw new FormatException(
          "--group, --zone and --now go with --policies; a database has its own groups, zone and time");
    } else if (name == null) {
      throw new FormatException("with a database, say who asks with --caller");
    }
    ActionRequest asked = read();
    return database.with(
        TemporaryDecider.ableToMint(),
        decider -> {
          Optional<Principal> principal = decider.principals().find(name);
          if (principal.isEmpty()) {
            terminal.warn("warning: " + quote(name) + " is not a principal, so it is in no group");
          }
          return decider.explain(
              principal.map(Principal::caller).orElseGet(() -> Caller.named(name)), asked);
        });
  }

  private ActionRequest read() throws IOException {
    return terminal.read(request, DecideBody.MAX_BYTES, DecideBody::parse);
  }

  private boolean isGiven(String option) {
    return requireNonNull(spec).commandLine().getParseResult().hasMatchedOption(option);
  }
}
