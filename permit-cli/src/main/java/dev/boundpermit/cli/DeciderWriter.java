package dev.boundpermit.cli;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that adds to the ledger. */
final class DeciderWriter {
  @Mixin private DeciderDatabase database;

  @Option(
      names = "--key",
      paramLabel = "KEY.jwk",
      description =
          "The issuer's private key, or your own. A signed ledger needs one for its new rows; an unsigned ledger leaves it unused.")
  private @Nullable Path key;

  /** Only a node starts the signing: after the first signed row, one with no key cannot write. */
  <T> T with(Terminal terminal, DeciderDatabase.Use<T> use) throws Exception {
    Decider.Builder settings = Decider.builder();
    if (key != null) {
      SigningKey signer = SigningKey.load(key);
      if (database.with(decider -> decider.ledger().isSigned())) {
        settings.key(signer);
      } else {
        terminal.warn(
            "--key is not used: no node signs this ledger yet, and a signed row would stop those that have no key");
      }
    }
    return database.with(settings, use);
  }
}
