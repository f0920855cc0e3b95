package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code ./permit verify}, from its start to its exit, beside a plain {@code java -jar}. */
final class StartUp {
  private StartUp() {}

  static void run(Path folder) throws Exception {
    Agent agent = new Agent();
    agent.save(folder);
    Files.writeString(folder.resolve("request.http"), agent.order().text(), ISO_8859_1);
    List<String> verify = List.of("verify", "--trust", "trust.yaml", "request.http");
    Path root = Path.of("").toAbsolutePath();
    Ratio.Side launcher = () -> succeeds(folder, root.resolve("permit"), verify);
    launcher.run();
    Ratio.byTurns(
            launcher,
            () ->
                succeeds(
                    folder,
                    Benchmarks.java(),
                    "-jar",
                    root.resolve("permit-cli/target/permit.jar"),
                    verify),
            2,
            7)
        .atLeast(2, "`./permit verify`, times as fast as `java -jar`");
  }

  private static void succeeds(Path folder, Object... command) throws IOException {
    var unused = ChildProcess.start(folder, command).result();
  }
}
