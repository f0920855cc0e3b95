package dev.boundpermit.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description =
        "Plays the whole story on loopback: a policy, permits, a payments API and both logs.")
final class DemoCommand extends Subcommand {
  DemoCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("permit-demo");
    DemoScenario story = new DemoScenario(folder);
    try (DemoApi api = story.api()) {
      return report(api.url(), story.play(api));
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  int report(URI url, List<DemoScenario.Scene> scenes) {
    boolean ok = scenes.stream().allMatch(DemoScenario.Scene::ok);
    if (json) {
      terminal.json(
          members(
              "ok",
              ok,
              "scenes",
              scenes.stream()
                  .map(
                      scene ->
                          members(
                              "about",
                              scene.about(),
                              "result",
                              scene.result(),
                              "transfers",
                              scene.transfers(),
                              "ok",
                              scene.ok()))
                  .toList()));
    } else {
      terminal.line("A decider, an agent, and a payments API at " + url + '.');
      terminal.line("");
      for (DemoScenario.Scene scene : scenes) {
        terminal.line((scene.ok() ? "ok      " : "FAILED  ") + scene.about());
        terminal.line("          " + scene.result());
      }
      terminal.line("");
      terminal.line(ok ? "Each permit paid once, and nothing else paid." : "The demo failed.");
    }
    return ok ? Exit.HOLDS : Exit.REFUSED;
  }
}
