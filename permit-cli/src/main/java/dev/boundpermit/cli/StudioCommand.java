package dev.boundpermit.cli;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.Receipt;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.management.HealthCheck;
import dev.boundpermit.server.studio.StudioServer;
import dev.boundpermit.server.studio.StudioSettings;
import dev.boundpermit.server.studio.signin.OpenIdSettings;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "studio",
    description =
        "Serves the Studio, in which people approve, watch, draft and ratify in a browser.")
final class StudioCommand extends Subcommand {
  @Mixin private DeciderDatabase database;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description =
          "The private key that signs its rows of the ledger. A signed ledger needs one for any change."
              + PrivateKeys.FORMS)
  private @Nullable String key;

  @Option(
      names = "--trust-key",
      paramLabel = "PUBLIC.jwk",
      description =
          "Another key to check receipts and evidence against, such as the decider's. May be repeated.")
  private List<Path> trustedKeys = new ArrayList<>();

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description = "The address under which people reach it. Default: its own, on loopback.")
  private @Nullable URI publicUrl;

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description =
          "A SQLite file for its drafts, sessions and index. Default: DB.studio.db, or tables of its own in PostgreSQL.")
  private @Nullable Path state;

  @Mixin private OpenIdOptions openId;
  @Mixin private ListenOptions listening;

  StudioCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    OpenIdSettings provider = openId.settings();
    Signer signer = key == null ? null : PrivateKeys.open(key);
    List<VerificationKey> trusted = new ArrayList<>(LogOptions.publicKeys(trustedKeys));
    Decider.Builder opening = Decider.builder();
    boolean isSigned = database.with(decider -> decider.ledger().isSigned());
    if (signer != null) {
      trusted.add(signer.verificationKey());
      if (isSigned) {
        opening.key(signer);
      } else {
        terminal.warn(
            "--key signs no rows: no node signs this ledger yet, and a signed row would stop those that have no key");
      }
    } else if (isSigned) {
      terminal.warn(
          "the ledger is signed, so without --key nobody can approve or change anything here");
    }
    StudioSettings settings =
        new StudioSettings(publicUrl, signer, trusted, provider, Clock.systemUTC());
    try (ServerProcess process = ServerProcess.open(this, listening, false)) {
      return database.open(
          opening,
          (decider, file) ->
              serve(
                  process,
                  settings,
                  decider,
                  () ->
                      StudioDatabase.sqlite(state == null ? Path.of(file + ".studio.db") : state)),
          (decider, pool) ->
              serve(
                  process,
                  settings,
                  decider,
                  () ->
                      state == null
                          ? StudioDatabase.postgres(pool)
                          : StudioDatabase.sqlite(state)));
    }
  }

  private int serve(
      ServerProcess process,
      StudioSettings settings,
      Decider decider,
      Supplier<StudioDatabase> store)
      throws Exception {
    if (decider.principals().list().stream().allMatch(one -> one.role() == Role.DECIDE)) {
      terminal.warn(
          "nobody can sign in yet: run permit decider principal add NAME --role admin"
              + database.spelled());
    }
    List<Receipt> receipts = decider.versions().receipts();
    if (settings.key() != null
        && !receipts.isEmpty()
        && LedgerVerifier.of(settings.trusted())
                .verify(receipts.get(receipts.size() - 1), decider.versions().current())
                .assurance()
            == Assurance.SELF_CONSISTENT) {
      terminal.warn(
          "--key did not sign the policies in force. If it is meant to be the Studio's own key, give the decider's as --trust-key, and give auditors this one's public half");
    }
    try (StudioDatabase own = store.get();
        StudioServer server = new StudioServer(process.settings(), settings, decider, own)) {
      process
          .monitoring()
          .readiness()
          .add(
              HealthCheck.required(
                  "database",
                  () -> {
                    var unused = List.of(decider.killSwitch(), own.salt());
                  }));
      process.serving(server.start(process::warn), server::close);
      server.join();
    }
    return Exit.OK;
  }
}
