package dev.boundpermit.server.jetty;

import java.io.IOException;
import java.util.Objects;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** A Jetty server with one connector for plain HTTP/1.1. */
public record JettyServer(Server server, ServerConnector connector) {
  private static final int ACCEPT_QUEUE_SIZE = 1024;

  public static JettyServer of(Server server, HttpConfiguration http) {
    http.setSendServerVersion(false);
    ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
    connector.setAcceptQueueSize(ACCEPT_QUEUE_SIZE);
    server.addConnector(connector);
    return new JettyServer(server, connector);
  }

  /** Starts the server, and returns its URL. */
  public String start(ListenAddress address) throws Exception {
    String url = bind(address);
    server.start();
    return url;
  }

  /** Takes the port, and returns the URL that the server will have once it is started. */
  public String bind(ListenAddress address) throws IOException {
    String host = address.host();
    connector.setHost(host);
    connector.setPort(address.port());
    try {
      connector.open();
    } catch (IOException e) {
      throw new IOException(
          "cannot listen on "
              + host
              + ':'
              + address.port()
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
