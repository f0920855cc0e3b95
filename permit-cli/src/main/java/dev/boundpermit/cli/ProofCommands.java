package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import dev.boundpermit.server.page.ReceiptPage;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that check proofs, with no database. */
final class ProofCommands {
  private ProofCommands() {}

  @Command(
      name = "verify",
      description = {
        "Checks an anchor, a row's proof, a consistency proof, a decision's evidence or one of onedoor's receipts.",
        "It exits with 0 for verified, 3 for self_consistent or absent, and 1 for failed."
      })
  static final class Verify extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
    private Path file;

    @Mixin private ProofTrust trust;

    @Option(
        names = "--root",
        paramLabel = "HEX",
        description = "For onedoor's receipt: the root that was published.")
    private @Nullable String root;

    @Option(
        names = "--row-hash",
        paramLabel = "HEX",
        description = "For a row's proof: the hash that the row must have.")
    private @Nullable String rowHash;

    @Option(
        names = "--page",
        paramLabel = "FILE.html",
        description = "For evidence: also write its receipt page, even if a check fails.")
    private @Nullable Path page;

    Verify(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      ProofVerifier verifier = trust.verifier();
      verifier = root == null ? verifier : verifier.againstOnedoorRoot(root);
      verifier = rowHash == null ? verifier : verifier.forRow(rowHash);
      ProofReport report = terminal.read(file, ProofVerifier.MAX_BYTES, verifier::verify);
      if (page != null) {
        if (report.state() != Assurance.FAILED && report.story().isEmpty()) {
          throw new FormatException("--page takes the evidence of a decision, and this is a proof");
        }
        EvidenceCommands.save(page, ReceiptPage.of(report), ReceiptPage.START);
      }
      return ProofTrust.tell(this, report);
    }
  }

  @Command(
      name = "key",
      description = "Prints a public key as other readers of anchors take it, such as Go's sumdb.")
  static final class Key extends Subcommand {
    @Parameters(paramLabel = "PUBLIC.jwk", description = "The decider's public key.")
    private Path key;

    @Option(
        names = "--origin",
        required = true,
        paramLabel = "NAME",
        description = "The ledger's origin.")
    private String origin;

    Key(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws IOException {
      String spelled = Anchor.verifierKey(origin, VerificationKey.load(key));
      return say(members("verifier_key", spelled), spelled);
    }
  }
}
