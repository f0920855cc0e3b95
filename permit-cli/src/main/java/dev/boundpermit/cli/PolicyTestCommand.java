package dev.boundpermit.cli;

import dev.boundpermit.cli.cases.CaseFailure;
import dev.boundpermit.cli.cases.CaseRunner;
import dev.boundpermit.cli.cases.CasesFile;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs a team's cases against a policy file. */
@Command(
    name = "test",
    description =
        "Runs sequences of requests against a policy file, and compares each decision with the expected one. It needs no database and no key.")
final class PolicyTestCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILE", description = "The policies.")
  private Path file;

  @Parameters(index = "1", paramLabel = "CASES", description = "The cases, in YAML.")
  private Path casesFile;

  PolicyTestCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    CasesFile cases = CasesFile.load(casesFile);
    PolicySet policies = PolicyCommands.usable(file, terminal);
    List<Object> results = new ArrayList<>();
    int failed = 0;
    for (CasesFile.Case one : cases.cases()) {
      Optional<CaseFailure> failure = CaseRunner.run(policies, cases, one);
      failed += failure.isPresent() ? 1 : 0;
      if (json) {
        results.add(
            JsonValues.members(
                "name",
                one.name(),
                "ok",
                failure.isEmpty(),
                "failure",
                failure.map(PolicyTestCommand::json).orElse(null)));
      } else {
        terminal.line((failure.isEmpty() ? "ok      " : "FAILED  ") + one.name());
        failure.ifPresent(this::show);
      }
    }
    int all = cases.cases().size();
    if (json) {
      terminal.json(
          members(
              "ok",
              failed == 0,
              "version",
              policies.version(),
              "passed",
              all - failed,
              "failed",
              failed,
              "cases",
              results));
    } else {
      terminal.line((all - failed) + " of " + all + (all == 1 ? " case" : " cases") + " passed.");
    }
    return failed == 0 ? Exit.OK : Exit.REFUSED;
  }

  private void show(CaseFailure failure) {
    terminal.line(
        "  "
            + casesFile
            + ", line "
            + failure.line()
            + (failure.repeat() > 1
                ? ", repetition " + failure.repetition() + " of " + failure.repeat()
                : "")
            + ", at "
            + failure.at());
    terminal.line("  expected: " + failure.expected());
    terminal.line("  got:      " + failure.actual());
    if (failure.explanation() != null) {
      new ExplanationView(failure.explanation())
          .lines()
          .forEach(line -> terminal.line("    " + line));
    }
  }

  private static Object json(CaseFailure failure) {
    return JsonValues.members(
        "line", failure.line(),
        "repetition", failure.repetition(),
        "at", failure.at().toInstant().toString(),
        "expected", failure.expected(),
        "got", failure.actual(),
        "explanation",
            failure.explanation() == null
                ? null
                : new ExplanationView(failure.explanation()).json());
  }
}
