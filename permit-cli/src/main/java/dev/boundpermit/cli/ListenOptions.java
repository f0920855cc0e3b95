package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import picocli.CommandLine.Option;

/** The options that say where a server listens. */
final class ListenOptions {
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

  ServerSettings settings() {
    if (port < 0 || port > 65535) {
      throw new FormatException("--port is from 0 to 65535");
    }
    return ServerSettings.of(new ListenAddress(host, port));
  }
}
