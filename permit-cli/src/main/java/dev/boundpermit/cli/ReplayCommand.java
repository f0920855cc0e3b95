package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Finding;
import dev.boundpermit.verifier.Replay;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description =
        "Lists each recorded verdict that other trust would change, with no store and no network. Exits with 1 if there is one, and with 3 if it can only not tell of some.")
final class ReplayCommand extends Subcommand {
  @Option(
      names = "--trust",
      required = true,
      paramLabel = "NEW",
      description = "The trust file to try.")
  private Path trust;

  @Parameters(
      paramLabel = "RECORDING",
      description = "What permit serve --record, or a verifier, wrote.")
  private Path recording;

  ReplayCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    Trust tried = Trust.load(trust);
    Replay replay = Replay.of(recording, tried, this::print);
    replay.faults().forEach(terminal::warn);
    if (json) {
      terminal.json(
          members(
              "requests",
              replay.requests(),
              "changed",
              replay.changed(),
              "undecided",
              replay.undecided(),
              "unreadable",
              replay.unreadable(),
              "observedHits",
              replay.observedHits(),
              "trustVersion",
              tried.version()));
    } else {
      terminal.line("under the trust " + tried.version());
      replay
          .observedHits()
          .forEach(
              (rule, hits) -> terminal.line("the observed rule " + rule + " would hit " + hits));
      terminal.line(
          replay.changed()
              + " of "
              + replay.requests()
              + " verdicts would change"
              + (replay.undecided() == 0 ? "" : "; cannot tell: " + replay.undecided())
              + (replay.unreadable() == 0 ? "" : "; unreadable lines: " + replay.unreadable()));
    }
    if (replay.unreadable() > 0) {
      return Exit.WRONG_CALL;
    } else if (replay.changed() > 0) {
      return Exit.REFUSED;
    }
    return replay.undecided() > 0 ? Exit.COULD_NOT_CHECK : Exit.OK;
  }

  private void print(Replay.Change change) {
    String request = Text.shorten(change.request().method() + ' ' + change.request().path());
    if (json) {
      Map<String, @Nullable Object> line =
          members(
              "line",
              change.line(),
              "requestId",
              change.requestId(),
              "at",
              change.at().toString(),
              "request",
              request,
              "detail",
              change.detail(),
              "before",
              change.before().members());
      line.put("after", change.after().map(Finding::members).orElse(null));
      terminal.json(line);
    } else {
      terminal.line(
          "line "
              + change.line()
              + ", "
              + change.at()
              + ", "
              + request
              + ": "
              + change.before()
              + " -> "
              + change.after().map(Finding::toString).orElse("cannot tell")
              + ": "
              + change.detail());
    }
  }
}
