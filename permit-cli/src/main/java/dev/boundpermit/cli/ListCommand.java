package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reservations;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "list",
    description =
        "Lists the records that are open, or whose effect is unknown, one a line. Read-only types are left out.")
final class ListCommand extends Subcommand {
  @Mixin private StoreOptions store;

  ListCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    try (StoreConnection open = store.openForOperator()) {
      long count = 0;
      for (var records = Reservations.in(open.store()).unsettled().iterator();
          records.hasNext();
          count++) {
        print(RecordView.summary(records.next()));
      }
      if (!json) {
        terminal.line(count + " unsettled");
      }
    }
    return Exit.OK;
  }

  private void print(Map<String, @Nullable Object> summary) {
    if (json) {
      terminal.json(summary);
    } else {
      terminal.line(
          "%-14s %s ".formatted(summary.get("state"), summary.get("reserved_at"))
              + Stream.of("issuer", "id", "subject", "type")
                  .map(name -> name + '=' + JsonWriter.compact(summary.get(name)))
                  .collect(Collectors.joining(" "))
              + (Objects.equals(summary.get("close"), true) ? " (a close: nothing ran)" : ""));
    }
  }
}
