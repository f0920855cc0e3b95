package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take the ledger to an auditor. */
final class LedgerCommands {
  private LedgerCommands() {}

  /** Read as an export, a database would look like a ledger that was tampered with. */
  private static boolean isSqlite(Path file) throws IOException {
    byte[] magic = "SQLite format 3".getBytes(US_ASCII);
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(magic.length), magic);
    }
  }

  @Command(
      name = "export",
      description = "Writes the ledger as JSON Lines, with its .sha256 beside it.")
  static final class Export extends Subcommand {
    @Mixin private DeciderDatabase database;

    @Option(
        names = "--out",
        required = true,
        paramLabel = "FILE",
        description = "Where to. It holds every parameter, so it gets mode 0600.")
    private Path out;

    Export(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      long rows = database.with(decider -> decider.ledger().export(out));
      return say(
          members("rows", rows, "file", out.toString()),
          "Rows written to " + out + ": " + rows + '.');
    }
  }

  @Command(
      name = "checkpoint",
      description = "Prints the ledger's count and head, signed, to keep elsewhere.")
  static final class Checkpointing extends Subcommand {
    @Mixin private DeciderDatabase database;

    @Option(
        names = "--key",
        required = true,
        paramLabel = "KEY",
        description = "The private key that signs it." + PrivateKeys.FORMS)
    private String key;

    Checkpointing(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      terminal.line(
          database.with(
              Decider.builder().key(PrivateKeys.open(key)),
              decider -> decider.ledger().checkpoint().toJson()));
      return Exit.OK;
    }
  }

  @Command(
      name = "verify",
      description =
          "Checks an export, or a database's ledger and tables: verified, self_consistent, absent or failed.")
  static final class Verify extends Subcommand {
    @Parameters(
        paramLabel = "EXPORT",
        arity = "0..1",
        description = "An export. Without one, --db is checked.")
    private @Nullable Path export;

    @Mixin private DeciderDatabase database;
    @Mixin private LedgerKeys keys;

    @Option(
        names = "--checkpoint",
        paramLabel = "FILE",
        description = "Checkpoints that you kept elsewhere, a line each.")
    private @Nullable Path checkpoints;

    @Option(
        names = "--unsigned-until",
        paramLabel = "HASH",
        description =
            "For a ledger that began unsigned: the hash of its last unsigned row, which you noted when signing began.")
    private @Nullable String unsignedUntil;

    Verify(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      if (export == null ? !database.isGiven() : !database.spelled().isEmpty()) {
        throw new FormatException("give either an export, or a database as --db");
      } else if (export != null && Files.isRegularFile(export) && isSqlite(export)) {
        throw new FormatException(export + " is a database, not an export: give it as --db");
      }
      LedgerVerifier verifier = verifier();
      LedgerReport report =
          export == null
              ? database.with(decider -> verifier.verify(decider.ledger()))
              : verifier.verify(export);
      return keys.tell(this, report, checkpoints != null || unsignedUntil != null, remarks(report));
    }

    private LedgerVerifier verifier() throws IOException {
      LedgerVerifier verifier =
          keys.verifier().against(checkpoints == null ? List.of() : Checkpoint.load(checkpoints));
      return unsignedUntil == null ? verifier : verifier.unsignedUntil(unsignedUntil);
    }

    private List<String> remarks(LedgerReport report) {
      List<String> remarks = new ArrayList<>();
      if (unsignedUntil != null) {
        remarks.add(
            "The unsigned rows at the start rest on the hash that you gave, and on no key.");
      } else if (report.rows(Assurance.ABSENT) > 0 && report.lastUnsigned().isPresent()) {
        remarks.add(
            "If you know that this ledger began unsigned, keep this elsewhere and give it from now on: --unsigned-until "
                + report.lastUnsigned().get());
      }
      remarks.add(
          report.checkpointed() == 0
              ? "No --checkpoint covers a row, so a cut tail would not show."
              : "Checkpoints hold it up to row "
                  + report.checkpointed()
                  + "; a cut after that would not show.");
      return remarks;
    }
  }
}
