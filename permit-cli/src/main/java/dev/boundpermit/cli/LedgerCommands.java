package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.proof.Anchor;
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
  // Read as an export, a database or CSV would look like a ledger that was tampered with.
  private static final String SQLITE_START = "SQLite format 3";
  private static final String CSV_START = "\uFEFFrow,";

  private LedgerCommands() {}

  /** Only a regular file is opened, since a pipe could block, or lose what was read. */
  static boolean startsWith(Path file, String start) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    byte[] magic = start.getBytes(UTF_8);
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(magic.length), magic);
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
        names = "--anchor",
        paramLabel = "FILE",
        description = "An anchor that you kept, which counts as a checkpoint. May be repeated.")
    private List<Path> anchors = new ArrayList<>();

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
      } else if (export != null && startsWith(export, SQLITE_START)) {
        throw new FormatException(export + " is a database, not an export: give it as --db");
      } else if (export != null && startsWith(export, CSV_START)) {
        throw new FormatException(
            export + " is CSV, which cannot be verified: export it without --csv");
      }
      LedgerVerifier verifier = verifier();
      LedgerReport report =
          export == null
              ? database.with(decider -> verifier.verify(decider.ledger()))
              : verifier.verify(export);
      return keys.tell(
          this,
          report,
          checkpoints != null || !anchors.isEmpty() || unsignedUntil != null,
          remarks(report));
    }

    private LedgerVerifier verifier() throws IOException {
      List<Anchor> kept = new ArrayList<>();
      for (Path file : anchors) {
        kept.add(Anchor.load(file));
      }
      LedgerVerifier verifier =
          keys.verifier()
              .againstAnchors(kept)
              .against(checkpoints == null ? List.of() : Checkpoint.load(checkpoints));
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
