package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.tls.TlsFiles;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every server has: where it listens, and how it is watched. */
final class ListenOptions {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int LONGEST_SHUTDOWN_DELAY_SECONDS = 3600;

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
  private String host = LOOPBACK;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this certificate and its chain, in PEM. It is read again when it changes.")
  private @Nullable Path certificate;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's private key, in PEM and not encrypted.")
  private @Nullable Path certificateKey;

  @Option(
      names = "--management-port",
      paramLabel = "N",
      description =
          "Serve /livez, /readyz and /metrics on this port. Default: they are not served.")
  private @Nullable Integer managementPort;

  @Option(
      names = "--management-host",
      paramLabel = "ADDRESS",
      description = "The management port's address. Default: 127.0.0.1, whatever --host is.")
  private @Nullable String managementHost;

  @Option(
      names = "--request-log",
      paramLabel = "WHERE",
      description =
          "Where a line of JSON for each request goes: stdout, stderr or off. Default: stdout, or stderr if the audit log is there.")
  private @Nullable String requestLog;

  @Option(
      names = "--shutdown-delay",
      paramLabel = "SECONDS",
      description = "How long to go on serving after SIGTERM, while readiness fails. Default: 0.")
  private int shutdownDelay;

  ListenAddress address() {
    return new ListenAddress(host, checkedPort("--port", port));
  }

  Optional<ListenAddress> managementAddress() {
    if (managementPort == null) {
      if (managementHost != null) {
        throw new FormatException("--management-host needs --management-port");
      }
      return Optional.empty();
    } else if (managementPort == port && port != 0) {
      throw new FormatException("--management-port must differ from --port");
    }
    return Optional.of(
        new ListenAddress(
            Objects.requireNonNullElse(managementHost, LOOPBACK),
            checkedPort("--management-port", managementPort)));
  }

  /** Returns the certificate, to be closed; null for plain HTTP. */
  @Nullable TlsFiles openTls() throws IOException {
    if (certificate == null && certificateKey == null) {
      return null;
    } else if (certificate == null || certificateKey == null) {
      throw new FormatException(
          "give both --tls-cert and --tls-key; they may name the same file, if it holds both");
    }
    return TlsFiles.watching(certificate, certificateKey);
  }

  /**
   * Returns where requests are logged; null for nowhere. It is not {@code System.out}, which hides
   * a write that fails.
   */
  @Nullable OutputStream requestLog(boolean auditIsOnStdout) {
    String where = Objects.requireNonNullElse(requestLog, auditIsOnStdout ? "stderr" : "stdout");
    if (auditIsOnStdout && where.equals("stdout")) {
      throw new FormatException(
          "--audit - uses standard output, so --request-log must be stderr or off");
    }
    return switch (where) {
      case "stdout" -> new FileOutputStream(FileDescriptor.out);
      case "stderr" -> new FileOutputStream(FileDescriptor.err);
      case "off" -> null;
      default ->
          throw new FormatException(
              "--request-log is stdout, stderr or off, not " + Text.quote(where));
    };
  }

  Duration shutdownDelay() {
    if (shutdownDelay < 0 || shutdownDelay > LONGEST_SHUTDOWN_DELAY_SECONDS) {
      throw new FormatException("--shutdown-delay is from 0 to " + LONGEST_SHUTDOWN_DELAY_SECONDS);
    }
    return Duration.ofSeconds(shutdownDelay);
  }

  private static int checkedPort(String option, int port) {
    if (port < 0 || port > 65535) {
      throw new FormatException(option + " is from 0 to 65535");
    }
    return port;
  }
}
