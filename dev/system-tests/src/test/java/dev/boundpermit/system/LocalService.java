package dev.boundpermit.system;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.server.decider.BearerKeys;
import dev.boundpermit.server.decider.DeciderServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.Closeable;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The decider's routes, in this process. */
final class LocalService implements Closeable {
  static final String GATEWAY = "gateway-key";

  final SigningKey key = SigningKey.generate();
  final Decider decider;
  final int port;
  private final ServerSettings settings =
      new ServerSettings(
          new ListenAddress("127.0.0.1", 0), null, request -> {}, new SimpleMeterRegistry());
  private final DeciderServer server = new DeciderServer(settings, Duration.ofSeconds(10));

  LocalService(Path database, String policies) throws Exception {
    decider =
        Decider.builder()
            .policies(PolicySet.parse(policies))
            .issuer(Agent.ISSUER)
            .key(key)
            .sqlite(database);
    server.start(
        decider,
        new BearerKeys(
            DecisionService.AGENT + ',' + DecisionService.OTHER_AGENT + ',' + GATEWAY + " gateway",
            DecisionService.ADMIN,
            decider::nameOfKey),
        List.of(key.verificationKey()),
        System.err::println);
    port = URI.create(server.url()).getPort();
  }

  double gauge(String name) {
    return settings.meters().get(name).gauge().value();
  }

  @Override
  public void close() {
    server.close();
    decider.close();
  }
}
