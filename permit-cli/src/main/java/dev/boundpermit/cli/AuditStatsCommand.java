package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "stats",
    description =
        "Counts a log's events by rule, mode, verdict and reason, with observed hits apart from real blocks.")
final class AuditStatsCommand extends Subcommand {
  private static final List<String> COLUMNS =
      List.of(
          "ruleId",
          "ruleVersion",
          "mode",
          "verdict",
          "status",
          "reason",
          "count",
          "observedHits",
          "rescued");
  private static final List<String> HEADINGS =
      List.of(
          "rule",
          "version",
          "mode",
          "verdict",
          "status",
          "reason",
          "count",
          "observed hits",
          "rescued");

  @Option(
      names = "--key",
      paramLabel = "PUBLIC.jwk",
      description = "Check the log first, under this key. Repeat it for later keys.")
  private List<Path> keyFiles = new ArrayList<>();

  @Mixin private LogOptions log;

  AuditStatsCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    if (!keyFiles.isEmpty()) {
      AuditReport report = log.verify(LogOptions.publicKeys(keyFiles), terminal);
      if (!report.ok()) {
        terminal.warn(report.toString());
        return Exit.REFUSED;
      }
    } else if (log.hasCheckpoints()) {
      throw new FormatException("a checkpoint needs --key");
    }
    AuditCounts counts = new AuditCounts();
    for (Path file : log.files()) {
      count(file, counts);
    }
    List<List<Object>> rows = new ArrayList<>();
    counts.rows.forEach(
        (kind, tally) ->
            rows.add(
                Stream.<Object>concat(
                        kind.cells().stream(),
                        Stream.of(tally.count, tally.observedHits, tally.rescued))
                    .toList()));
    if (json) {
      terminal.json(
          members(
              "records",
              counts.total.count,
              "observedHits",
              counts.total.observedHits,
              "rescued",
              counts.total.rescued,
              "lost",
              counts.lost,
              "verified",
              !keyFiles.isEmpty(),
              "rows",
              rows.stream().map(AuditStatsCommand::named).toList()));
    } else {
      print(rows, counts);
    }
    return Exit.OK;
  }

  private void count(Path file, AuditCounts counts) throws IOException {
    try (JsonLines lines = JsonLines.open(file, UnsealedRecord.MAX_LINE_BYTES)) {
      try {
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
          if (!lines.ended() && ChainLink.isTorn(line)) {
            terminal.warn(
                JsonLines.place(file, lines.number())
                    + ": the last line is torn, and is not counted");
          } else {
            counts.add(JsonLines.object(line));
          }
        }
      } catch (FormatException e) {
        throw e.at(JsonLines.place(file, lines.number()));
      }
    }
  }

  private void print(List<List<Object>> rows, AuditCounts counts) {
    terminal.table(HEADINGS, rows);
    terminal.line("");
    terminal.line("records: " + counts.total.count);
    terminal.line("requests that were blocked (rescued): " + counts.total.rescued);
    terminal.line(
        "requests with an observed hit, which blocks nothing: " + counts.total.observedHits);
    if (counts.lost > 0) {
      terminal.line("events that the log failed to take: " + counts.lost);
    }
    if (keyFiles.isEmpty()) {
      terminal.line("The log was not checked: there is no --key.");
    }
  }

  private static Map<String, Object> named(List<Object> cells) {
    Map<String, Object> row = new LinkedHashMap<>();
    COLUMNS.forEach(name -> row.put(name, cells.get(row.size())));
    return row;
  }
}
