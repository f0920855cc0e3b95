package dev.boundpermit.cli;

import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import dev.boundpermit.server.page.ReceiptPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take one decision to someone who may see no other. */
final class EvidenceCommands {
  private static final String EVIDENCE_START = "{\n  \"format\": \"boundpermit-evidence/";

  private EvidenceCommands() {}

  /** Writes a file that only its owner can read. It replaces only a file of the same kind. */
  static void save(Path file, String text, String start) throws IOException {
    if (!Files.exists(file)) {
      DurableFiles.createPrivate(file);
    } else if (!LedgerCommands.startsWith(file, start)
        && !(Files.isRegularFile(file) && Files.size(file) == 0)) {
      throw new FormatException(file + " is there already, and this command did not write it");
    }
    Files.writeString(file, text);
  }

  private abstract static class OfDecision extends Subcommand {
    @Parameters(paramLabel = "ROW", description = "The decision's id, or that of a row about it.")
    private long row;

    @Mixin DeciderDatabase database;

    @Option(
        names = "--all-policies",
        description = "Also disclose every other rule of that version, and its ratification.")
    private boolean allPolicies;

    OfDecision(Terminal terminal) {
      super(terminal);
    }

    final String evidence(Decider decider, @Nullable Anchor anchor) {
      Proofs.Disclosure disclosure =
          allPolicies ? Proofs.Disclosure.ALL_POLICIES : Proofs.Disclosure.OWN_RULE;
      return anchor == null
          ? decider.proofs().evidence(row, disclosure)
          : decider.proofs().evidence(row, anchor, disclosure);
    }
  }

  @Command(
      name = "evidence",
      description =
          "Writes one file with a decision, its approvals, its report and its rule, each with its proof.")
  static final class Gather extends OfDecision {
    @Option(
        names = "--anchor",
        paramLabel = "FILE",
        description = "The anchor to prove it under. Default: the ledger's latest.")
    private @Nullable Path anchor;

    @Option(
        names = "--out",
        paramLabel = "FILE",
        description = "Where to. Default: standard output.")
    private @Nullable Path out;

    Gather(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Anchor given = anchor == null ? null : Anchor.load(anchor);
      String evidence = database.with(decider -> evidence(decider, given));
      ProofReport report = ProofVerifier.of(List.of()).verify(evidence);
      if (report.state() == Assurance.FAILED) {
        report.checks().forEach(check -> terminal.warn("failed: " + check.detail()));
        return Exit.REFUSED;
      } else if (out == null) {
        terminal.exactly(evidence);
      } else {
        save(out, evidence, EVIDENCE_START);
      }
      if (report.state() == Assurance.ABSENT) {
        terminal.warn(
            given == null
                ? "absent: no anchor covers all its rows yet; permit decider anchor signs one"
                : "absent: some of its rows are newer than that anchor");
        return Exit.COULD_NOT_CHECK;
      }
      return Exit.OK;
    }
  }

  @Command(
      name = "page",
      description =
          "Checks the evidence of a decision, and writes it as a page. It exits as permit proof verify does.")
  static final class Page extends OfDecision {
    @Mixin private ProofTrust trust;

    @Option(names = "--out", required = true, paramLabel = "FILE.html", description = "Where to.")
    private Path out;

    Page(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Anchor anchor = trust.anchor().orElse(null);
      ProofVerifier verifier = trust.verifier();
      ProofReport report =
          database.with(decider -> ReceiptPage.checked(() -> evidence(decider, anchor), verifier));
      save(out, ReceiptPage.of(report), ReceiptPage.START);
      return ProofTrust.tell(this, report);
    }
  }
}
