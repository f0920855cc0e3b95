package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.nio.file.Path;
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
      description = "The writer's private key.")
  private Path key;

  @Mixin private LogOptions log;

  AuditCheckpointCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    SigningKey writer = SigningKey.load(key);
    AuditReport report = log.verify(writer.verificationKey(), terminal);
    if (!report.ok()) {
      terminal.warn(report.toString());
      return Exit.REFUSED;
    }
    terminal.line(report.checkpoint(writer).toJson());
    return Exit.OK;
  }
}
