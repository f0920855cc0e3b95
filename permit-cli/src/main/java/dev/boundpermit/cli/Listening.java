package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import java.io.IOException;
import java.util.Objects;
import org.eclipse.jetty.server.ServerConnector;
import picocli.CommandLine.Option;

/** The options that say where a server listens. */
final class Listening {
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

  /** Starts a connector's server, and returns its URL. */
  String start(ServerConnector connector) throws Exception {
    String url = open(connector);
    connector.getServer().start();
    return url;
  }

  /** Takes the port, and returns the URL that the server will have. */
  String open(ServerConnector connector) throws IOException {
    if (port < 0 || port > 65535) {
      throw new FormatException("--port is from 0 to 65535");
    }
    connector.setHost(host);
    connector.setPort(port);
    try {
      connector.open();
    } catch (IOException e) {
      throw new IOException(
          "cannot listen on "
              + host
              + ':'
              + port
              + ": "
              + Objects.requireNonNullElse(e.getCause(), e),
          e);
    }
    return "http://"
        + (host.contains(":") ? '[' + host + ']' : host)
        + ':'
        + connector.getLocalPort();
  }
}
