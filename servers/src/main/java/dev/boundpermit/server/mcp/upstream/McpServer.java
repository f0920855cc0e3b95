package dev.boundpermit.server.mcp.upstream;

import dev.boundpermit.server.proxy.UpstreamClient;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.util.component.LifeCycle;

/** An MCP server, to which any number of connections can be made. */
public final class McpServer implements AutoCloseable {
  private interface Connector {
    Link connect(Link.Listener listener) throws IOException;
  }

  private final Connector connector;
  private final Runnable closer;

  private McpServer(Connector connector, Runnable closer) {
    this.connector = connector;
    this.closer = closer;
  }

  /**
   * Returns the server that a command starts, once for each connection.
   *
   * @param maxBytes the size of the largest message that is taken from it
   */
  public static McpServer startedBy(List<String> command, int maxBytes) {
    return new McpServer(listener -> ChildLink.start(command, maxBytes, listener), () -> {});
  }

  /**
   * Returns the server that speaks Streamable HTTP at a URL.
   *
   * @param headers are sent with every request
   */
  public static McpServer at(URI url, Map<String, String> headers, int maxBytes) {
    UpstreamClient client = new UpstreamClient(Duration.ofSeconds(10));
    LifeCycle.start(client);
    return new McpServer(
        listener -> new HttpLink(new HttpRequests(client, url, headers), maxBytes, listener),
        () -> LifeCycle.stop(client));
  }

  Link connect(Link.Listener listener) throws IOException {
    return connector.connect(listener);
  }

  @Override
  public void close() {
    closer.run();
  }
}
