package dev.boundpermit.server.agent;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.body.WholeBodyHandler;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Handler;

/** Serves the sidecar. Whoever can connect acts as the agent, so it listens on loopback alone. */
public final class SidecarServer implements AutoCloseable {
  /** Each call has a thread for as long as it waits for a person. */
  static final int MOST_CALLS = 256;

  private static final int THREADS = MOST_CALLS + 64;
  private static final Duration BODY_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration STOP_TIMEOUT = Duration.ofMinutes(1);

  private final JettyServer jetty;
  private final Handler handler;

  /**
   * @param types the recipient's audience and action types
   * @param upstream the recipient's URL, to which a request's path is appended
   */
  public SidecarServer(
      ServerSettings settings, Agent agent, Trust types, URI upstream, int maxBodyBytes)
      throws IOException {
    if (!InetAddress.getByName(settings.address().host()).isLoopbackAddress()) {
      throw new FormatException(
          "the sidecar listens on loopback only, because whoever can reach it acts as the agent");
    }
    jetty =
        new JettyServer(
            "agent",
            THREADS,
            settings,
            http -> {
              // The recipient's own rules judge the path, and a field goes on as it was spelled.
              http.setUriCompliance(UriCompliance.UNSAFE);
              http.setHeaderCacheCaseSensitive(true);
              http.setMaxResponseHeaderSize(64 * 1024);
            });
    jetty.server().setStopTimeout(STOP_TIMEOUT.toMillis());
    handler =
        new LocalProgramsOnly(
            settings.address().host(),
            new WholeBodyHandler(
                new SidecarHandler(agent, new CallReader(types, upstream), upstream),
                maxBodyBytes,
                BODY_TIMEOUT));
  }

  /** Returns the URL that it listens on. */
  public String start() throws Exception {
    return jetty.start(handler);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Takes no new request, ends the waits for approvals, and waits for the actions under way. */
  @Override
  public void close() {
    jetty.close();
  }
}
