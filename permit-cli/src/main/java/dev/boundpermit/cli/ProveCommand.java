package dev.boundpermit.cli;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Proofs;
import dev.boundpermit.decider.proof.Anchor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "prove",
    description =
        "Prints the proof that a row is under an anchor, or that an anchor covers an older one.")
final class ProveCommand extends Subcommand {
  @Parameters(paramLabel = "ROW", arity = "0..1", description = "The row's number.")
  private @Nullable Long row;

  @Mixin private DeciderDatabase database;

  @Option(
      names = "--since",
      paramLabel = "OLD",
      description = "In place of a row: a file with the older anchor, or that anchor's size.")
  private @Nullable Path since;

  @Option(
      names = "--anchor",
      paramLabel = "FILE",
      description = "The anchor to prove it under. Default: the ledger's latest.")
  private @Nullable Path anchorFile;

  ProveCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    if ((row == null) == (since == null)) {
      throw new FormatException("give either a row's number, or an older anchor as --since");
    }
    return database.with(this::prove);
  }

  private int prove(Decider decider) throws IOException {
    Anchor anchor =
        anchorFile == null ? decider.anchors().latest().orElse(null) : Anchor.load(anchorFile);
    if (anchor == null) {
      return absent("the ledger has no anchor yet; permit decider anchor signs one");
    }
    Proofs proofs = decider.proofs();
    Optional<String> proof;
    if (since == null) {
      proof = proofs.row(requireNonNull(row), anchor);
    } else if (since.toString().matches("[0-9]{1,18}") && !Files.exists(since)) {
      proof = Optional.of(proofs.consistency(Long.parseLong(since.toString()), anchor));
    } else {
      proof = Optional.of(proofs.consistency(Anchor.load(since), anchor));
    }
    if (proof.isEmpty()) {
      return absent(
          "row "
              + row
              + " is newer than the anchor, which has "
              + anchor.size()
              + " rows"
              + decider
                  .anchors()
                  .stopped()
                  .map(why -> "; anchors are stopped, because " + why)
                  .orElse(""));
    } else if (json) {
      terminal.json(members("proof", proof.get()));
    } else {
      terminal.exactly(proof.get());
    }
    return Exit.OK;
  }

  private int absent(String why) {
    if (json) {
      terminal.json(members("state", Assurance.ABSENT.code(), "detail", why));
    }
    terminal.warn("absent: " + why);
    return Exit.COULD_NOT_CHECK;
  }
}
