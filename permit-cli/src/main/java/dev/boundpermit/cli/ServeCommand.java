package dev.boundpermit.cli;

import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.SizeLimits;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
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
      description = "The trust file, JSON or YAML.")
  private Path trust;

  @Option(
      names = "--upstream",
      required = true,
      paramLabel = "URL",
      description = "The service behind the proxy.")
  private URI upstream;

  @Option(
      names = "--port",
      required = true,
      paramLabel = "N",
      description = "The port to listen on; 0 for any.")
  private int port;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Default: 127.0.0.1.")
  private String host = "127.0.0.1";

  @Mixin private StoreOptions store;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The private key that signs confirmations. Default: there are none.")
  private @Nullable Path key;

  @Mixin private FilterOptions filter;

  @Option(
      names = "--max-body",
      paramLabel = "BYTES",
      description = "The largest body of a request that needs a permit. Default: 1048576.")
  private int maxBody = SizeLimits.defaults().bodyBytes();

  @Option(
      names = "--upstream-timeout",
      paramLabel = "SECONDS",
      description = "How long the upstream may take. Default: 30.")
  private int upstreamTimeout = 30;

  ServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    if (port < 0 || port > 65535) {
      throw new FormatException("--port is from 0 to 65535");
    }
    Duration timeout =
        PermitFormat.wholeSeconds(
            "--upstream-timeout", Duration.ofSeconds(upstreamTimeout), 1, Duration.ofHours(1));
    Upstream service = new Upstream(upstream, timeout);
    PermitVerifier.Builder verifier =
        PermitVerifier.builder()
            .trust(Trust.load(trust))
            .sizeLimits(SizeLimits.defaults().withBodyBytes(maxBody));
    if (key == null) {
      terminal.warn("there is no --key, so responses have no confirmations");
    } else {
      verifier.confirmationKey(SigningKey.load(key));
    }
    CountDownLatch closed = new CountDownLatch(1);
    try (OpenStore open = openStore()) {
      ProxyServer proxy =
          new ProxyServer(
              filter.filter(verifier.store(open.store()).build()), service, filter.bodyTimeout());
      String url = proxy.start(host, port);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> drain(proxy, closed)));
      if (json) {
        terminal.json(members("listening", url));
      } else {
        terminal.line("listening on " + url);
      }
      proxy.join();
    } finally {
      closed.countDown();
    }
    return Exit.HOLDS;
  }

  /**
   * With no store given it is still a durable one, and the same after a restart from any folder.
   */
  private OpenStore openStore() throws IOException {
    if (store.isGiven()) {
      return store.open(true);
    }
    Path file = trust.toAbsolutePath().resolveSibling("permits.db");
    terminal.warn("there is no --store, so the store is " + file);
    return OpenStore.sqlite(file, true);
  }

  private void drain(ProxyServer proxy, CountDownLatch closed) {
    try {
      proxy.stop();
      if (!closed.await(5, TimeUnit.SECONDS)) {
        terminal.warn("the store did not close");
      }
    } catch (Exception e) {
      terminal.warn("requests were cut off; look for them with permit store list: " + e);
    }
  }
}
