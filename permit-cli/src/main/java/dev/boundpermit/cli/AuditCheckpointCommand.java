package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.KeyChange;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "checkpoint",
    description = "Checks a signed log, and prints a signed checkpoint of it to keep elsewhere.")
final class AuditCheckpointCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The writer's private key." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--earlier-key",
      paramLabel = "PUBLIC.jwk",
      description =
          "A public key that the log had before. Repeat it for several, the oldest first.")
  private List<Path> earlier = new ArrayList<>();

  @Mixin private LogOptions log;

  AuditCheckpointCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    Signer writer = PrivateKeys.open(key);
    List<VerificationKey> keys = LogOptions.publicKeys(earlier);
    keys.add(writer.verificationKey());
    AuditReport report = log.verify(keys, terminal);
    if (!report.ok()) {
      terminal.warn(report.toString());
      return Exit.REFUSED;
    }
    List<KeyChange> changes = report.keyChanges();
    if (!changes.isEmpty()
        && !changes
            .get(changes.size() - 1)
            .key()
            .thumbprint()
            .equals(writer.verificationKey().thumbprint())) {
      throw new FormatException(
          "the log has changed its key; give the new one as --key, and the public half of this one as --earlier-key");
    }
    terminal.line(report.checkpoint(writer).toJson());
    return Exit.OK;
  }
}
