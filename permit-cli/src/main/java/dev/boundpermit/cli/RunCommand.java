package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.testvectors.internal.Case;
import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.testvectors.internal.CommandGrader;
import dev.boundpermit.testvectors.internal.Grade;
import dev.boundpermit.testvectors.internal.Grades;
import dev.boundpermit.testvectors.internal.JunitReport;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Runs conformance cases against this verifier, or grades another.")
final class RunCommand extends Subcommand {
  @Parameters(
      paramLabel = "PATH",
      description = "Files (.json, .jsonl) or folders. Default: the bundled cases.")
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--against",
      paramLabel = "COMMAND",
      description = "A shell command that does what permit conformance answer does.")
  private @Nullable String against;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long COMMAND may take for a case, its start included. Default: 10.")
  private int timeout = 10;

  @Option(
      names = "--rules",
      paramLabel = "MARK",
      description = "Only the cases marked reference, or only those marked ours. Default: all.")
  private @Nullable String rules;

  @Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Also write the grades as JUnit XML.")
  private @Nullable Path junit;

  RunCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration limit =
        PermitFormat.wholeSeconds("--timeout", Duration.ofSeconds(timeout), 1, Duration.ofHours(1));
    List<Case> cases = cases();
    if (junit != null) {
      // A path that is wrong fails now, and an earlier run's report cannot pass for this one's.
      Files.writeString(junit, "");
    }
    Grades grades =
        new Grades(
            against != null
                ? new CommandGrader(against, limit).grade(cases)
                : cases.stream()
                    .map(vector -> new Grade(vector, vector.failure(MemoryConsumeStore.create())))
                    .toList());
    if (json) {
      terminal.json(grades.json());
    } else {
      grades.lines().forEach(terminal::line);
    }
    if (junit != null) {
      Files.writeString(junit, JunitReport.of(grades));
    }
    return grades.failures().isEmpty() ? Exit.OK : Exit.REFUSED;
  }

  private List<Case> cases() throws IOException {
    List<Case> cases = new ArrayList<>(paths.isEmpty() ? CaseFiles.bundled() : List.of());
    for (Path path : paths) {
      cases.addAll(CaseFiles.in(path));
    }
    if (rules != null) {
      cases.removeIf(vector -> !vector.rules().equals(rules));
      if (cases.isEmpty()) {
        throw new FormatException(
            "no case is marked " + quote(rules) + "; the marks are reference and ours");
      }
    }
    return cases;
  }
}
