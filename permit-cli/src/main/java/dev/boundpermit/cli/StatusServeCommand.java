package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.issuer.StatusRegistry;
import dev.boundpermit.server.management.HealthCheck;
import dev.boundpermit.server.status.StatusListServer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description =
        "Publishes a registry's status lists over HTTP, each signed when it is asked for.")
final class StatusServeCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description =
          "The issuer's private key. Its file is read for each list, and can be replaced at any time."
              + PrivateKeys.FORMS)
  private String key;

  @Mixin private RegistryOptions registry;
  @Mixin private ListenOptions listening;

  StatusServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    Signer first = PrivateKeys.open(key);
    StatusListServer.KeySource source =
        PrivateKeys.isInVault(key) ? () -> first : () -> PrivateKeys.open(key);
    try (ServerProcess process = ServerProcess.open(this, listening, false);
        StatusRegistry open =
            registry.open().orElseThrow(() -> new FormatException("--status is missing"))) {
      StatusListServer server = new StatusListServer(process.settings(), open, source);
      process.monitoring().readiness().add(new HealthCheck("status-lists", true, server::failure));
      process.serving(server.start(), server::stop);
      server.join();
    }
    return Exit.OK;
  }
}
