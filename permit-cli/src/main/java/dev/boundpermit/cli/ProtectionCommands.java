package dev.boundpermit.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Tell a store whether some node of the API acts without it, which decides what a close may say.
 */
final class ProtectionCommands {
  private ProtectionCommands() {}

  @Command(
      name = "unprotected",
      description =
          "Tells a store that some node acts without checking permits, so that no close says that a permit was never used. A report-only node does this by itself.")
  static final class Unprotected extends Subcommand {
    @Mixin private StoreOptions store;

    @Option(
        names = "--create",
        description = "Create the store if it is not there, as before its first node starts.")
    private boolean create;

    Unprotected(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      try (StoreConnection open =
          create ? store.openToServe(StoreConnection.USUAL_RETENTION) : store.openToMark()) {
        open.store().markUnprotected();
      }
      return say(members("protected", false), "The store is marked as unprotected.");
    }
  }

  @Command(
      name = "protected",
      description =
          "Tells a store that the last report-only or unchecked node has stopped, so that later permits can be closed as never used.")
  static final class Protected extends Subcommand {
    @Mixin private StoreOptions store;

    Protected(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      try (StoreConnection open = store.openToMark()) {
        open.store().markProtected();
      }
      return say(members("protected", true), "The store is marked as protected from now on.");
    }
  }
}
