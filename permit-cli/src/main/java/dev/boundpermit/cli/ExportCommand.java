package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.LedgerSelection;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Writes the ledger, or a selection of it, with its .sha256 beside it.")
final class ExportCommand extends Subcommand {
  private static final String TIMES =
      " It is a day such as 2030-01-31, in the decider's time zone, or a time such as 2030-01-31T09:00:00Z.";

  @Mixin private DeciderDatabase database;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "Where to. It holds every parameter, so it gets mode 0600.")
  private Path out;

  @Option(names = "--since", paramLabel = "TIME", description = "Leave out earlier rows." + TIMES)
  private @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Leave out the rows from this time on, or those after this day." + TIMES)
  private @Nullable String until;

  @Option(names = "--caller", paramLabel = "NAME", description = "Only this caller's decisions.")
  private @Nullable String caller;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Only decisions on this action type.")
  private @Nullable String type;

  @Option(
      names = "--csv",
      description = "Write CSV for a spreadsheet, in place of JSON Lines. It cannot be verified.")
  private boolean csv;

  ExportCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    long rows =
        database.with(
            decider ->
                csv
                    ? decider.ledger().exportCsv(out, selection(decider.zone()))
                    : decider.ledger().export(out, selection(decider.zone())));
    boolean isSelection = Stream.of(since, until, caller, type).anyMatch(Objects::nonNull);
    if (rows == 0) {
      terminal.warn("no row fits; a name or a type must be spelled exactly as the ledger has it");
    }
    if (!csv && Text.lowerAscii(out.toString()).endsWith(".csv")) {
      terminal.warn("the file has JSON Lines; for CSV, add --csv");
    }
    return say(
        members("rows", rows, "file", out.toString(), "selection", isSelection),
        "Rows written to "
            + out
            + ": "
            + rows
            + (isSelection ? ". They are a selection, and not the whole ledger." : "."));
  }

  private LedgerSelection selection(ZoneId zone) {
    LedgerSelection selection = LedgerSelection.all();
    selection = since == null ? selection : selection.since(time("--since", since, zone, 0));
    selection = until == null ? selection : selection.until(time("--until", until, zone, 1));
    selection = caller == null ? selection : selection.caller(caller);
    return type == null ? selection : selection.actionType(type);
  }

  private static Instant time(String option, String text, ZoneId zone, int daysLater) {
    try {
      return text.contains("T")
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDate.parse(text).plusDays(daysLater).atStartOfDay(zone).toInstant();
    } catch (DateTimeException e) {
      throw new FormatException(
          option
              + " takes a day such as 2030-01-31, or a time with its offset, such as 2030-01-31T09:00:00Z, not "
              + quote(text),
          e);
    }
  }
}
