package dev.boundpermit.cli;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.WebhookEndpoint;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.server.decider.BearerKeys;
import dev.boundpermit.server.decider.DeciderServer;
import dev.boundpermit.server.management.DeciderMonitor;
import dev.boundpermit.server.management.HealthCheck;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = {
      "Runs the decision point over HTTP.",
      "Callers use the keys of principals, or those in PERMIT_DECIDE_KEYS and PERMIT_ADMIN_KEYS, separated by commas."
    })
final class DeciderServeCommand extends Subcommand {
  private static final long MEBIBYTE = 1024 * 1024;

  @Option(
      names = "--policies",
      paramLabel = "FILE",
      description =
          "A new database's first version. Later it is not needed, and must be a version that was ratified.")
  private @Nullable Path policies;

  @Mixin private DeciderDatabase database;
  @Mixin private ListenOptions listening;
  @Mixin private BodyTimeoutOption bodyTimeout;

  @Option(
      names = "--issuer",
      paramLabel = "NAME",
      description = "The name in decision references and permits.")
  private @Nullable String issuer;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The private key that signs the ledger and permits." + PrivateKeys.FORMS)
  private @Nullable String key;

  @Option(
      names = "--origin",
      paramLabel = "NAME",
      description =
          "The ledger's name in its anchors, such as issuer.example/ledger. Once it is fixed, every node with a key signs anchors.")
  private @Nullable String origin;

  @Option(
      names = "--publish-key",
      paramLabel = "PUBLIC.jwk",
      description = "Another key for jwks.json, while keys are rotated. May be repeated.")
  private List<Path> otherKeys = new ArrayList<>();

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description =
          "Where recipients reach this service for status lists. Default: its own address, on loopback.")
  private @Nullable URI publicUrl;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description =
          "A new database's zone of days and months, such as Europe/Berlin. Default: UTC.")
  private @Nullable String zone;

  @Option(
      names = "--rate-limit",
      paramLabel = "MIB",
      description =
          "How many MiB a minute each decide key may add to the database through this node, with 16 minutes' worth at once. Default: 1, which is about 330 decisions with their reports.")
  private @Nullable Integer rateLimit;

  @Option(
      names = "--webhooks",
      paramLabel = "FILE",
      description = "A YAML file of the endpoints that are told of events, with their secrets.")
  private @Nullable Path webhooks;

  DeciderServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    List<WebhookEndpoint> endpoints = webhooks == null ? List.of() : WebhookEndpoint.load(webhooks);
    if (origin != null && key == null) {
      throw new FormatException("--origin needs --key, which signs the anchors");
    }
    // The keys are checked early, so that a wrong one creates no database.
    var unusedEarlyCheck = bearerKeys(unusedKey -> "nobody");
    StartingPolicies starting = new StartingPolicies(policies, database, key, terminal);
    Signer signer = key == null ? null : PrivateKeys.open(key);
    List<VerificationKey> published = new ArrayList<>();
    if (signer != null) {
      if (origin != null) {
        var unusedOriginCheck = Anchor.verifierKey(origin, signer.verificationKey());
      }
      published.add(signer.verificationKey());
    }
    for (Path other : otherKeys) {
      published.add(VerificationKey.load(other));
    }

    try (ServerProcess process = ServerProcess.open(this, listening, false);
        DeciderServer server = new DeciderServer(process.settings(), bodyTimeout.value())) {
      return starting.open(
          () -> settings(signer, URI.create(server.url())),
          (decider, replaced) -> {
            replaced.ifPresent(terminal::warn);
            decider.notices().forEach(terminal::warn);
            if (origin != null && !decider.anchors().fixOrigin(origin)) {
              terminal.warn("--origin is not used: the ledger has been given a new origin since");
            }
            decider.anchors().start(process::warn);
            decider.webhooks().start(endpoints, process::warn);
            DeciderMonitor.register(process.monitoring(), decider);
            process
                .monitoring()
                .readiness()
                .add(HealthCheck.warning("policy-file", () -> replaced));
            BearerKeys keys = bearerKeys(decider::nameOfKey);
            if (!keys.hasDecideKey()
                && decider.principals().list().stream()
                    .noneMatch(one -> one.role() == Role.DECIDE)) {
              terminal.warn(
                  "nobody can ask for a decision yet: run permit decider principal add NAME --role decide, or restart with a key in "
                      + BearerKeys.DECIDE);
            }
            server.start(decider, keys, published, process::warn);
            process.serving(server.url(), server::close);
            server.join();
            return Exit.OK;
          });
    }
  }

  private Decider.Builder settings(@Nullable Signer signer, URI own) {
    Decider.Builder settings = Decider.builder();
    Optional.ofNullable(signer).ifPresent(settings::key);
    Optional.ofNullable(rateLimit).ifPresent(mebibytes -> settings.rateLimit(mebibytes * MEBIBYTE));
    Optional.ofNullable(issuer).ifPresent(settings::issuer);
    Optional.ofNullable(zone).map(AdminCommands.Zone::parse).ifPresent(settings::zone);
    if (publicUrl != null || FetchUrls.isLoopback(own)) {
      settings.statusBase(
          URI.create(FetchUrls.folder(Objects.requireNonNullElse(publicUrl, own)) + "v1/status/"));
    }
    return settings;
  }

  private static BearerKeys bearerKeys(UnaryOperator<String> names) {
    return new BearerKeys(
        System.getenv().getOrDefault(BearerKeys.DECIDE, ""),
        System.getenv().getOrDefault(BearerKeys.ADMIN, ""),
        names);
  }
}
