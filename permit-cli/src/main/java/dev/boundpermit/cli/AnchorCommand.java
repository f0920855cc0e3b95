package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Anchors;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.proof.Anchor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "anchor",
    description = "Prints a signed statement of all the ledger's rows, for others to keep.")
final class AnchorCommand extends Subcommand {
  @Mixin private DeciderDatabase database;

  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The private key that signs it, usually the decider's." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--origin",
      paramLabel = "NAME",
      description = "The ledger's name, such as issuer.example/ledger. The first anchor fixes it.")
  private @Nullable String origin;

  @Option(
      names = "--after",
      paramLabel = "FILE",
      description =
          "After a loss of rows: go on from the newest anchor that someone else has kept.")
  private @Nullable Path after;

  @Option(
      names = "--new-origin",
      paramLabel = "NAME",
      description = "After a loss of rows that were anchored: go on under this new name.")
  private @Nullable String newOrigin;

  AnchorCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    if (Stream.of(origin, after, newOrigin).filter(Objects::nonNull).count() > 1) {
      throw new FormatException("give only one of --origin, --after and --new-origin");
    }
    Signer signer = PrivateKeys.open(key);
    // Any write may add a row, and a signed one would stop the nodes of an unsigned ledger.
    boolean isSigned = database.with(decider -> decider.ledger().isSigned());
    Anchor anchor =
        database.with(
            isSigned ? Decider.builder().key(signer) : Decider.builder(),
            decider -> sign(decider.anchors().signedBy(signer), signer.verificationKey()));
    if (json) {
      terminal.json(
          members(
              "origin", anchor.origin(),
              "size", anchor.size(),
              "root", anchor.root(),
              "anchor", anchor.text(),
              "verifier_key", Anchor.verifierKey(anchor.origin(), signer.verificationKey())));
    } else {
      terminal.exactly(anchor.text());
    }
    return Exit.OK;
  }

  private Anchor sign(Anchors anchors, VerificationKey own) throws IOException {
    if (anchors.latest().filter(latest -> !latest.isSignedBy(own)).isPresent()) {
      terminal.warn(
          "another key signed the last anchor; whoever checks this one needs this key's public half");
    }
    if (after != null) {
      return anchors.resume(Anchor.load(after));
    } else if (newOrigin != null) {
      return anchors.startAnew(newOrigin);
    }
    return origin == null ? anchors.sign() : anchors.sign(origin);
  }
}
