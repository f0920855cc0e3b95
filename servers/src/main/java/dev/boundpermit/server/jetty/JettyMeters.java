package dev.boundpermit.server.jetty;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.eclipse.jetty.io.ssl.SslHandshakeListener;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The meters that show how close a server is to its limits. */
final class JettyMeters {
  private JettyMeters() {}

  static void register(
      QueuedThreadPool threads,
      ServerConnector connector,
      GracefulHandler requests,
      MeterRegistry meters) {
    Gauge.builder("boundpermit.requests.active", requests::getCurrentRequestCount)
        .description("Requests that have begun and not ended")
        .register(meters);
    Gauge.builder("boundpermit.connections.open", () -> connector.getConnectedEndPoints().size())
        .description("Connections from clients")
        .register(meters);
    Gauge.builder("boundpermit.threads.busy", threads::getUtilizedThreads)
        .description("Threads that are working on a request")
        .register(meters);
    Gauge.builder(
            "boundpermit.threads.limit", () -> threads.getMaxThreads() - threads.getLeasedThreads())
        .description("Threads that can work on requests")
        .register(meters);
  }

  static SslHandshakeListener handshakeFailures(MeterRegistry meters) {
    Counter failures =
        Counter.builder("boundpermit.tls.handshake.failures")
            .description("Connections whose TLS handshake failed")
            .register(meters);
    return new SslHandshakeListener() {
      @Override
      public void handshakeFailed(Event event, Throwable failure) {
        failures.increment();
      }
    };
  }
}
