package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Receipt;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that show what was ratified. */
final class ReceiptCommands {
  private ReceiptCommands() {}

  @Command(name = "receipt", description = "Prints the receipt of the latest ratification.")
  static final class Show extends Subcommand {
    @Mixin private DeciderDatabase database;

    @Option(names = "--all", description = "Print every receipt, a line each, the oldest first.")
    private boolean all;

    Show(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      List<Receipt> receipts = database.with(decider -> decider.versions().receipts());
      receipts.stream()
          .skip(all ? 0 : Math.max(0, receipts.size() - 1))
          .forEach(receipt -> terminal.line(receipt.toJson()));
      return Exit.OK;
    }
  }

  @Command(
      name = "snapshot",
      description = "Prints a version's canonical form, whose SHA-256 is its name.")
  static final class Snapshot extends Subcommand {
    @Parameters(paramLabel = "VERSION", arity = "0..1", description = "Default: the one in force.")
    private @Nullable String version;

    @Mixin private DeciderDatabase database;

    Snapshot(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      PolicySet policies =
          database.with(
              decider ->
                  version == null ? decider.versions().current() : decider.versions().get(version));
      // It is printable ASCII. A line ending would change its hash.
      terminal.out().print(policies.snapshot() + (terminal.isWatched() ? "\n" : ""));
      return Exit.OK;
    }
  }

  @Command(
      name = "verify-receipt",
      description = "Checks, with no database, that a receipt is whole and is for a snapshot.")
  static final class Verify extends Subcommand {
    @Parameters(index = "0", paramLabel = "RECEIPT", description = "What receipt printed.")
    private Path receipt;

    @Parameters(
        index = "1",
        paramLabel = "SNAPSHOT",
        description = "What snapshot printed, or the policy file.")
    private Path snapshot;

    @Mixin private LedgerKeys keys;

    Verify(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      Receipt read =
          terminal.read(receipt, MAX_FILE_BYTES, bytes -> Receipt.parse(SavedFiles.text(bytes)));
      LedgerReport report = keys.verifier().verify(read, PolicySet.load(snapshot));
      List<String> lines = new ArrayList<>();
      lines.add(
          read.requestedBy().map(first -> quote(first) + " and ").orElse("")
              + quote(read.name())
              + (read.nameKind() == Actor.Kind.NAMED ? " (a typed name)" : "")
              + " ratified version "
              + read.version()
              + " at "
              + read.at()
              + '.');
      lines.addAll(read.changes());
      return keys.tell(this, report, false, lines);
    }
  }
}
