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
    description = "Runs a payments API on loopback, and sends it good and bad requests.")
final class DemoCommand extends Subcommand {
  DemoCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    DemoStory story = new DemoStory();
    Path folder = Files.createTempDirectory("permit-demo");
    try (DemoApi api = new DemoApi(story.trust(), folder.resolve("permits.db"))) {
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

  int report(URI url, List<DemoStory.Scene> scenes) {
    boolean ok = scenes.stream().allMatch(DemoStory.Scene::ok);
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
                              "status",
                              scene.status(),
                              "body",
                              scene.body(),
                              "transfers",
                              scene.transfers(),
                              "ok",
                              scene.ok()))
                  .toList()));
    } else {
      terminal.line("A payments API at " + url + ", with a SQLite store.");
      for (DemoStory.Scene scene : scenes) {
        terminal.line("");
        terminal.line((scene.ok() ? "ok      " : "FAILED  ") + scene.about());
        terminal.line("        " + scene.status() + ' ' + scene.body());
        terminal.line("        transfers made so far: " + scene.transfers());
      }
      terminal.line("");
      terminal.line(ok ? "Each permit paid once, and nothing else paid." : "The demo failed.");
    }
    return ok ? Exit.HOLDS : Exit.REFUSED;
  }
}
