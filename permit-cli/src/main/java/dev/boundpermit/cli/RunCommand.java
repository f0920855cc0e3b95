package dev.boundpermit.cli;

import dev.boundpermit.testvectors.internal.Case;
import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Runs conformance cases against this verifier.")
final class RunCommand extends Subcommand {
  @Parameters(
      paramLabel = "PATH",
      description = "Files (.json, .jsonl) or folders. Default: the bundled cases.")
  private List<Path> paths = new ArrayList<>();

  RunCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    List<Case> cases = new ArrayList<>(paths.isEmpty() ? CaseFiles.bundled() : List.of());
    for (Path path : paths) {
      cases.addAll(CaseFiles.in(path));
    }
    List<Map<String, @Nullable Object>> failures = new ArrayList<>();
    for (Case vector : cases) {
      vector
          .failure(MemoryConsumeStore.create())
          .ifPresent(detail -> failures.add(members("id", vector.id(), "detail", detail)));
    }
    int passed = cases.size() - failures.size();
    if (json) {
      terminal.json(members("passed", passed, "failed", failures.size(), "failures", failures));
    } else {
      failures.forEach(
          failure -> terminal.line("FAILED " + failure.get("id") + ": " + failure.get("detail")));
      terminal.line(passed + " passed, " + failures.size() + " failed");
    }
    return failures.isEmpty() ? Exit.HOLDS : Exit.REFUSED;
  }
}
