package dev.boundpermit.server.jetty;

import dev.boundpermit.server.log.FinishedRequest;
import java.util.function.Consumer;

/**
 * What an operator chooses for any of the servers.
 *
 * @param requests is told of each request that ends, and must not block
 */
public record ServerSettings(ListenAddress address, Consumer<FinishedRequest> requests) {
  /** Returns the settings for plain HTTP with no log and no metrics. */
  public static ServerSettings of(ListenAddress address) {
    return new ServerSettings(address, request -> {});
  }
}
