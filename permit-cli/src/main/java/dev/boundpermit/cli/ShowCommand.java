package dev.boundpermit.cli;

import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "show",
    description = "Shows what became of a permit. It exits with 1 if there is no record.")
final class ShowCommand extends Subcommand {
  @Mixin private StoreOptions store;
  @Mixin private RecordName name;

  ShowCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    try (StoreConnection open = store.openForOperator()) {
      Optional<StoredReservation> found = name.findIn(Reservations.in(open.store()), terminal);
      found.ifPresent(record -> RecordView.print(record, json, terminal));
      return found.isPresent() ? Exit.OK : Exit.REFUSED;
    }
  }
}
