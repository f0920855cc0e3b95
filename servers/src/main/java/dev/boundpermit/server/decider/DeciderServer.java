package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Serves a decider over HTTP. It takes its port before it starts, because a decider may need the
 * server's URL for its status lists.
 */
public final class DeciderServer implements AutoCloseable {
  private static final int THREADS = 200;
  private static final Duration SETTLE_INTERVAL = Duration.ofMinutes(1);

  private final JettyServer jetty;
  private final String url;
  private final Duration bodyTimeout;

  public DeciderServer(ServerSettings settings, Duration bodyTimeout) throws IOException {
    this.bodyTimeout = bodyTimeout;
    // The cache of fields would compare bearer keys, and not in constant time.
    jetty = new JettyServer("decider", THREADS, settings, http -> http.setHeaderCacheSize(0));

    url = jetty.bind();
  }

  public String url() {
    return url;
  }

  /**
   * Starts to answer requests, until it is closed.
   *
   * @param published the keys for {@code jwks.json}
   * @param warnings is told of each failure in the background
   */
  public void start(
      Decider decider, BearerKeys keys, List<VerificationKey> published, Consumer<String> warnings)
      throws Exception {
    jetty.start(new DeciderHandler(decider, keys, published, bodyTimeout));
    settleOverdueLater(decider, warnings);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  @Override
  public void close() {
    jetty.close();
  }

  private void settleOverdueLater(Decider decider, Consumer<String> warnings) {
    DaemonThreads.later(
        "settle",
        SETTLE_INTERVAL,
        () -> {
          if (!jetty.server().isRunning()) {
            return;
          }
          try {
            decider.settleOverdue();
          } catch (DeciderException e) {
            warnings.accept("overdue reports were not settled: " + e.getMessage());
          } finally {
            settleOverdueLater(decider, warnings);
          }
        });
  }
}
