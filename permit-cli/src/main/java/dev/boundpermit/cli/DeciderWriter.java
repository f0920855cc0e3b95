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
          "Signs the ledger's new rows: the issuer's private key, or your own. A signed ledger needs one.")
  private @Nullable Path key;

  <T> T with(DeciderDatabase.Use<T> use) throws Exception {
    Decider.Builder settings = Decider.builder();
    return database.with(key == null ? settings : settings.key(SigningKey.load(key)), use);
  }
}
