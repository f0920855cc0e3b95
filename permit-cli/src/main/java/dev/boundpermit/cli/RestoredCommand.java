package dev.boundpermit.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "restored",
    description =
        "Tells a store that it was restored from a backup, so that no permit which it has forgotten pays again. Run it before the store takes requests.")
final class RestoredCommand extends Subcommand {
  @Mixin private StoreOptions store;

  RestoredCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    try (StoreConnection open = store.openToMark()) {
      open.store().markRestored();
    }
    return say(members("restored", true), "The store is marked as restored.");
  }
}
