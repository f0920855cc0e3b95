package dev.boundpermit.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "pubkey", description = "Prints the public half of a private key, as a JWK.")
final class PubkeyCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The private key." + PrivateKeys.FORMS)
  private String key;

  PubkeyCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    terminal.line(PrivateKeys.publicHalf(key).toJwk());
    return Exit.OK;
  }
}
