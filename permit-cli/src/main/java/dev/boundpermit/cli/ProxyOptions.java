package dev.boundpermit.cli;

import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.proxy.TrustedProxies;
import dev.boundpermit.server.proxy.Upstream;
import dev.boundpermit.server.tls.CertificateAuthorities;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say what stands behind the proxy, and in front of it. */
final class ProxyOptions {
  @Option(
      names = "--upstream",
      required = true,
      paramLabel = "URL",
      description = "The service behind the proxy.")
  private URI upstream;

  @Option(
      names = "--upstream-ca",
      paramLabel = "FILE",
      description = "Trust only these certificates, in PEM, for the service. Default: Java's own.")
  private @Nullable Path upstreamCa;

  @Option(
      names = "--upstream-timeout",
      paramLabel = "SECONDS",
      description =
          "How long the service may take over an action, or to begin any other answer. Default: 30.")
  private int upstreamTimeout = 30;

  @Option(
      names = "--stream-timeout",
      paramLabel = "SECONDS",
      description =
          "How long a stream, a download, an upload or a WebSocket may be silent. Default: 60.")
  private int streamTimeout = 60;

  @Option(
      names = "--trusted-proxy",
      split = ",",
      paramLabel = "ADDRESS",
      description =
          "A proxy in front whose X-Forwarded-* and Forwarded headers are believed: an IP address, or a range such as 10.0.0.0/8. Default: none.")
  private List<String> trustedProxies = new ArrayList<>();

  Upstream upstream() throws IOException, GeneralSecurityException {
    if (upstreamCa != null && !"https".equalsIgnoreCase(upstream.getScheme())) {
      throw new FormatException("--upstream-ca has no effect unless --upstream starts with https");
    }
    return new Upstream(
        upstream,
        seconds("--upstream-timeout", upstreamTimeout, Duration.ofHours(1)),
        seconds("--stream-timeout", streamTimeout, Duration.ofDays(1)),
        upstreamCa == null ? null : CertificateAuthorities.trusting(upstreamCa));
  }

  TrustedProxies trustedProxies() {
    return new TrustedProxies(trustedProxies);
  }

  private static Duration seconds(String option, int seconds, Duration most) {
    return PermitFormat.wholeSeconds(option, Duration.ofSeconds(seconds), 1, most);
  }
}
