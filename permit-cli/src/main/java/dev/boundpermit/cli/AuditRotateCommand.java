package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rotate",
    description = "Lets a signed log go on under a new key. Stop the log's writer first.")
final class AuditRotateCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The new private key." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--previous-key",
      paramLabel = "KEY",
      description = "The private key that has signed the log so far." + PrivateKeys.FORMS)
  private @Nullable String previous;

  @Option(
      names = "--lost-key",
      paramLabel = "PUBLIC.jwk",
      description = "In place of --previous-key, if that is lost: its public half.")
  private @Nullable Path lost;

  @Option(
      names = "--audit-checkpoints",
      paramLabel = "FILE",
      description = "Where checkpoints are appended. Default: the log's name with .checkpoints.")
  private @Nullable Path checkpoints;

  @Parameters(paramLabel = "LOG", description = "The log's current file.")
  private Path log;

  AuditRotateCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    if ((previous == null) == (lost == null)) {
      throw new FormatException("give either --previous-key or --lost-key");
    } else if (!Files.exists(log) && LogFiles.rolled(log).isEmpty()) {
      throw new NoSuchFileException(log.toString());
    }
    Signer next = PrivateKeys.open(key);
    AuditFile.Builder settings = AuditFile.builder(log, next);
    Optional.ofNullable(checkpoints).ifPresent(settings::checkpointFile);
    long before = Files.exists(log) ? Files.size(log) : 0;
    if (previous != null) {
      settings.changeKeyFrom(PrivateKeys.open(previous));
    } else if (lost != null) {
      settings.changeKeyFromLost(VerificationKey.load(lost));
    }
    String thumbprint = next.verificationKey().thumbprint();
    if (Files.exists(log) && Files.size(log) == before) {
      terminal.warn(
          "no key change was written: the log is empty, or is already under the key "
              + thumbprint
              + ". --key takes the new key");
      return Exit.REFUSED;
    }
    return say(
        members("key", thumbprint),
        "The log goes on under the key " + thumbprint + ". Give its public half to your auditor.");
  }
}
