package dev.boundpermit.cli;

import dev.boundpermit.core.decision.DecisionCheck;
import dev.boundpermit.core.internal.json.JsonSyntax;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = "Checks that a ledger's export has the decision that a reference names.",
    footer =
        "%nExit codes: 0 matches, 1 digest mismatch, 2 not in export, 3 malformed reference, 4 export damaged, 64 wrong call.")
final class DecisionRefCommand extends Subcommand {
  /** The usual codes of a failure are answers here. */
  static final int WRONG_CALL = 64;

  private static final int MAX_REFERENCE_BYTES = 64 * 1024;

  @Option(
      names = "--export",
      required = true,
      paramLabel = "FILE",
      description = "The export, with its .sha256 file beside it.")
  private Path export;

  @Option(
      names = "--ref",
      required = true,
      paramLabel = "FILE",
      description = "The reference, as JSON; - for standard input.")
  private Path reference;

  DecisionRefCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    DecisionCheck check =
        DecisionCheck.of(
            terminal.read(reference, MAX_REFERENCE_BYTES, DecisionRefCommand::jsonText), export);
    if (json) {
      terminal.json(
          members(
              "answer",
              Text.lowerAscii(check.answer().name()).replace('_', '-'),
              "detail",
              check.detail(),
              "checksum",
              check.hadChecksum()));
    } else {
      terminal.line(check.toString());
      if (!check.hadChecksum()) {
        terminal.line(
            "The export has no .sha256 file, so rows that were cut from it would not show.");
      }
    }
    return switch (check.answer()) {
      case MATCHES -> 0;
      case DIGEST_MISMATCH -> 1;
      case NOT_IN_EXPORT -> 2;
      case MALFORMED_REFERENCE -> 3;
      case EXPORT_DAMAGED -> 4;
    };
  }

  /** As in onedoor, a file that is not JSON at all is a wrong call, and no malformed reference. */
  private static String jsonText(byte[] saved) {
    String text = SavedFiles.text(saved);
    JsonSyntax.require(text);
    return text;
  }
}
