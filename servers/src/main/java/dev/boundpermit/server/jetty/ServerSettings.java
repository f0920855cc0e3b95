package dev.boundpermit.server.jetty;

import dev.boundpermit.server.log.FinishedRequest;
import dev.boundpermit.server.tls.TlsFiles;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What an operator chooses for any of the servers.
 *
 * @param tls null for plain HTTP
 * @param requests is told of each request that ends, and must not block
 * @param meters gets the meters of the server's threads and connections
 */
public record ServerSettings(
    ListenAddress address,
    @Nullable TlsFiles tls,
    Consumer<FinishedRequest> requests,
    MeterRegistry meters) {
  /** Makes the settings for plain HTTP with no metrics. */
  public ServerSettings(ListenAddress address, Consumer<FinishedRequest> requests) {
    this(address, null, requests, new CompositeMeterRegistry());
  }

  /** Returns the settings for plain HTTP with no log and no metrics. */
  public static ServerSettings of(ListenAddress address) {
    return new ServerSettings(address, request -> {});
  }
}
