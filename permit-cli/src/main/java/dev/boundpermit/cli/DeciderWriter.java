package dev.boundpermit.cli;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that adds to the ledger. */
final class DeciderWriter {
  @Mixin private DeciderDatabase database;
  @Mixin ActorOptions who;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description =
          "The issuer's private key, or your own. A signed ledger needs one for its new rows; an unsigned ledger leaves it unused."
              + PrivateKeys.FORMS)
  private @Nullable String key;

  interface Use<T> {
    T of(Decider decider, Actor by) throws Exception;
  }

  <T> T with(Terminal terminal, Use<T> use) throws Exception {
    return with(terminal, Decider::builder, use);
  }

  /**
   * Once a node has started, only a node starts the signing, because one with no key cannot write
   * after the first signed row.
   */
  <T> T with(Terminal terminal, Supplier<Decider.Builder> opening, Use<T> use) throws Exception {
    Decider.Builder settings = opening.get();
    if (key != null) {
      Signer signer = PrivateKeys.open(key);
      if (database.with(
          opening.get(),
          decider -> decider.ledger().isSigned() || decider.versions().receipts().isEmpty())) {
        settings.key(signer);
      } else {
        terminal.warn(
            "--key is not used: no node signs this ledger yet, and a signed row would stop those that have no key");
      }
    }
    return database.with(settings, decider -> use.of(decider, who.actor(decider, terminal)));
  }
}
