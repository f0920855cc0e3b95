package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Runs a whole payment on loopback: a policy, permits, a payments API and both logs.")
final class DemoCommand extends Subcommand {
  @Option(
      names = "--studio",
      description =
          "Serve the Studio of a made-up company instead, with agents at work and a month of history.")
  private boolean studio;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The Studio's port. Default: any that is free.")
  private @Nullable Integer port;

  DemoCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    if (port != null && (!studio || port < 0 || port > 65535)) {
      throw new FormatException("--port is from 0 to 65535, and only for --studio");
    }
    Path folder = Files.createTempDirectory("permit-demo");
    CountDownLatch ended = new CountDownLatch(1);
    try {
      if (studio) {
        new StudioDemo(this, port == null ? 0 : port).run(folder, ended);
        return Exit.OK;
      }
      DemoScenario scenario = new DemoScenario(folder);
      try (DemoApi api = scenario.api()) {
        return report(api.url(), scenario.run(api));
      }
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
      ended.countDown();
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
