package dev.boundpermit.cli;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.server.management.VerifierMonitor;
import dev.boundpermit.server.proxy.ProxyServer;
import dev.boundpermit.server.proxy.TrustedProxies;
import dev.boundpermit.server.proxy.Upstream;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.SizeLimits;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Runs a reverse proxy that passes on only what a permit authorizes, once.")
final class ServeCommand extends Subcommand {
  @Option(
      names = "--trust",
      required = true,
      paramLabel = "FILE",
      description = "The trust file, JSON or YAML. It is read again when it changes.")
  private Path trust;

  @Mixin private ProxyOptions proxying;

  @Mixin private ListenOptions listening;

  @Mixin private StoreOptions store;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description =
          "The private key that signs confirmations. Default: there are none." + PrivateKeys.FORMS)
  private @Nullable String key;

  @Option(
      names = "--retention",
      paramLabel = "SECONDS",
      description =
          "How long a settled record is kept, and in any case until a minute past its permit's expiry. Default: 86400.")
  private long retention = StoreConnection.USUAL_RETENTION.toSeconds();

  @Mixin private FilterOptions filter;
  @Mixin private AuditOptions audit;

  @Option(
      names = "--max-body",
      paramLabel = "BYTES",
      description = "The largest body of a request that needs a permit. Default: 1048576.")
  private int maxBody = SizeLimits.defaults().bodyBytes();

  ServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  @SuppressWarnings("try") // The log and the recording are only there to be closed, last.
  public Integer call() throws Exception {
    store.require();
    Upstream service = proxying.upstream();
    TrustedProxies trusted = proxying.trustedProxies();
    ReloadableTrust watched = ReloadableTrust.watching(trust);
    PermitVerifier.Builder verifier =
        PermitVerifier.builder()
            .trust(watched)
            .sizeLimits(SizeLimits.defaults().withBodyBytes(maxBody));
    if (key == null) {
      terminal.warn("there is no --key, so responses have no confirmations");
    } else {
      verifier.confirmationKey(PrivateKeys.open(key));
    }
    try (watched;
        ServerProcess process = ServerProcess.open(this, listening, audit.isOnStdout());
        AuditFile log = audit.openLog(verifier, key, terminal);
        Recording recording = audit.openRecording(verifier);
        StoreConnection open = store.openToServe(Duration.ofSeconds(retention));
        PermitVerifier built = verifier.store(open.store()).build()) {
      VerifierMonitor monitor =
          new VerifierMonitor(
              process.monitoring(),
              built,
              watched::get,
              filter.isReportOnly(),
              audit.stopsRequests());
      ProxyServer proxy =
          new ProxyServer(
              process.settings(),
              filter.gate(built, monitor),
              service,
              trusted,
              maxBody,
              filter.bodyTimeout());
      String url = proxy.start();
      terminal.warn("Ed25519 checks: " + VerificationKey.provider());
      process.serving(url, () -> drain(proxy, process));
      proxy.join();
    }
    return Exit.OK;
  }

  private static void drain(ProxyServer proxy, ServerProcess process) {
    try {
      proxy.stop();
    } catch (RuntimeException e) {
      process.warn("requests were cut off; look for them with permit store list: " + e);
    }
  }
}
