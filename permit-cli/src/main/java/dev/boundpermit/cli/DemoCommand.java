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
        "Runs a whole payment on loopback: a policy, permits, a payments API and both logs.")
final class DemoCommand extends Subcommand {
  DemoCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("permit-demo");
    DemoScenario scenario = new DemoScenario(folder);
    try (DemoApi api = scenario.api()) {
      return report(api.url(), scenario.run(api));
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  int report(URI url, List<DemoScenario.DemoStep> steps) {
    boolean ok = steps.stream().allMatch(DemoScenario.DemoStep::ok);
    if (json) {
      terminal.json(
          members(
              "ok",
              ok,
              "scenes",
              steps.stream()
                  .map(
                      step ->
                          members(
                              "about",
                              step.about(),
                              "result",
                              step.result(),
                              "transfers",
                              step.transfers(),
                              "ok",
                              step.ok()))
                  .toList()));
    } else {
      terminal.line("A decider, an agent, and a payments API at " + url + '.');
      terminal.line("");
      for (DemoScenario.DemoStep step : steps) {
        terminal.line((step.ok() ? "ok      " : "FAILED  ") + step.about());
        terminal.line("          " + step.result());
      }
      terminal.line("");
      terminal.line(ok ? "Each permit paid once, and nothing else paid." : "The demo failed.");
    }
    return ok ? Exit.OK : Exit.REFUSED;
  }
}
