package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Divergence;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Receipt;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take a policy file from a draft into force. */
final class PolicyCommands {
  private PolicyCommands() {}

  /**
   * Reads a file that is to be used, and tells of its warnings, or of all that it is refused for.
   */
  static PolicySet usable(Path file, Terminal terminal) throws IOException {
    PolicyCheck check = PolicyCheck.of(file);
    check.warnings().forEach(warning -> terminal.warn("warning: " + file + ": " + warning));
    check.refusals().forEach(refusal -> terminal.warn(file + ": " + refusal));
    return check.policies().orElseThrow(() -> new FormatException("the policies cannot be used"));
  }

  @Command(
      name = "check",
      description =
          "Lists what a policy file is refused for, or warns of how its rules will behave.")
  static final class Check extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The policies.")
    private Path file;

    Check(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      PolicyCheck check = PolicyCheck.of(file);
      Optional<String> version = check.policies().map(PolicySet::version);
      if (json) {
        terminal.json(
            JsonValues.members(
                "ok",
                version.isPresent(),
                "version",
                version.orElse(null),
                "refusals",
                check.refusals(),
                "warnings",
                check.warnings()));
      } else {
        check.refusals().forEach(refusal -> terminal.line("refused: " + refusal));
        check.warnings().forEach(warning -> terminal.line("warning: " + warning));
        terminal.line(version.map("ok: version "::concat).orElse("The file cannot be used."));
      }
      return version.isPresent() ? Exit.OK : Exit.REFUSED;
    }
  }

  @Command(
      name = "diff",
      description =
          "Says what a file would change, and which past decisions would have gone otherwise.")
  static final class Diff extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The draft.")
    private Path file;

    @Mixin private DeciderDatabase database;

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "How many of those decisions to list, the latest ones. Default: 100.")
    private int limit = 100;

    private final Deque<Divergence> latest = new ArrayDeque<>();
    private final Deque<Long> latestNotReplayed = new ArrayDeque<>();
    private long diverging;
    private long notReplayed;

    Diff(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      PolicySet draft = usable(file, terminal);
      return database.with(
          decider -> {
            decider.principals().shortfalls(draft).forEach(terminal::warn);
            PolicySet current = decider.versions().current();
            show(current, draft, decider.versions().rehearse(draft, this::keep, this::skip));
            return Exit.OK;
          });
    }

    private void keep(Divergence divergence) {
      diverging++;
      addLatest(latest, divergence);
    }

    private void skip(Decision decision) {
      notReplayed++;
      addLatest(latestNotReplayed, decision.id());
    }

    private <T> void addLatest(Deque<T> kept, T one) {
      kept.add(one);
      if (kept.size() > limit) {
        kept.remove();
      }
    }

    private void show(PolicySet current, PolicySet draft, long decisions) {
      if (json) {
        terminal.json(
            members(
                "current",
                current.version(),
                "version",
                draft.version(),
                "changes",
                draft.changesFrom(current),
                "decisions",
                decisions,
                "diverging",
                diverging,
                "latest",
                latest.stream().map(Diff::json).toList(),
                "not_replayed",
                notReplayed,
                "latest_not_replayed",
                List.copyOf(latestNotReplayed)));
        return;
      }
      terminal.line("in force: " + current.version());
      terminal.line("draft:    " + draft.version());
      (draft.equals(current) ? List.of("No rule changes.") : draft.changesFrom(current))
          .forEach(terminal::line);
      terminal.line(
          diverging
              + " of "
              + decisions
              + " past decisions would have gone otherwise"
              + (latest.size() < diverging ? "; --limit shows more of them." : "."));
      if (notReplayed > 0) {
        terminal.line(
            notReplayed
                + " more could not be replayed, because the ledger keeps only the start of a long request that it did not permit. The latest IDs: "
                + latestNotReplayed
                + '.');
      }
      if (!latest.isEmpty()) {
        terminal.table(
            List.of("ID", "AT", "TYPE", "WAS", "WOULD BE", "PARAMS"),
            latest.stream()
                .map(
                    one ->
                        List.of(
                            one.actual().id(),
                            one.at().truncatedTo(ChronoUnit.SECONDS),
                            Text.shorten(one.request().actionType()),
                            one.actual().kind().code() + ' ' + one.actual().reason().code(),
                            one.wouldBe().code() + ' ' + one.wouldBeReason().code(),
                            Text.shorten(ReadableJson.of(one.request().params()))))
                .toList());
      }
    }

    private static Object json(Divergence one) {
      return members(
          "id",
          one.actual().id(),
          "at",
          one.at().toString(),
          "request_id",
          one.request().id().toString(),
          "action_type",
          one.request().actionType(),
          "params",
          one.request().params(),
          "was",
          members("decision", one.actual().kind().code(), "reason", one.actual().reason().code()),
          "would_be",
          members("decision", one.wouldBe().code(), "reason", one.wouldBeReason().code()));
    }
  }

  @Command(
      name = "ratify",
      description =
          "Puts a policy file in force, on running nodes too. With --json it prints the receipt.")
  static final class Ratify extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The new policies.")
    private Path file;

    @Option(
        names = "--replaces",
        paramLabel = "VERSION",
        description = "Fails unless this version is the one in force.")
    private @Nullable String replaces;

    @Mixin private DeciderWriter writer;

    Ratify(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      if (!writer.who.isGiven()) {
        throw new FormatException("say who ratifies, with --as FILE or --name NAME");
      }
      PolicySet policies = usable(file, terminal);
      Receipt receipt =
          writer.with(
              terminal,
              (decider, by) -> {
                decider.principals().shortfalls(policies).forEach(terminal::warn);
                return replaces == null
                    ? decider.versions().ratify(policies, by)
                    : decider.versions().ratify(policies, by, replaces);
              });
      if (json) {
        terminal.line(receipt.toJson());
      } else {
        receipt.changes().forEach(terminal::line);
        terminal.line(
            "Version "
                + receipt.version()
                + " is in force. Permits revoked: "
                + receipt.revoked()
                + '.');
      }
      return Exit.OK;
    }
  }
}
