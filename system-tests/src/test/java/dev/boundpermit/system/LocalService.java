package dev.boundpermit.system;

import dev.boundpermit.cli.service.BearerKeys;
import dev.boundpermit.cli.service.DeciderHandler;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.DecisionService;
import java.io.Closeable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** The decider's routes, in this process. */
final class LocalService implements Closeable {
  static final String GATEWAY = "gateway-key";

  final SigningKey key = SigningKey.generate();
  final Decider decider;
  final int port;
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  LocalService(Path database, String policies) throws Exception {
    decider =
        Decider.builder()
            .policies(PolicySet.parse(policies))
            .issuer(Agent.ISSUER)
            .key(key)
            .sqlite(database);
    server.setHandler(
        DeciderHandler.of(
            decider,
            new BearerKeys(
                DecisionService.AGENT
                    + ','
                    + DecisionService.OTHER_AGENT
                    + ','
                    + GATEWAY
                    + " gateway",
                DecisionService.ADMIN,
                decider::nameOfKey),
            List.of(key.verificationKey())));
    server.setStopTimeout(30_000);
    ((ServerConnector) server.getConnectors()[0]).setAcceptQueueSize(1024);
    server.start();
    port = server.getURI().getPort();
  }

  @Override
  public void close() {
    org.eclipse.jetty.util.component.LifeCycle.stop(server);
    decider.close();
  }
}
