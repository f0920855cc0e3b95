package dev.boundpermit.spring.test;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The shop on a real Tomcat, with settings that a test adds or replaces. */
record RunningShop(ConfigurableApplicationContext context) implements AutoCloseable {
  static RunningShop start(Agent agent, Path folder, String... settings) throws IOException {
    return start(agent, folder, context -> {}, settings);
  }

  static RunningShop start(
      Agent agent, Path folder, Consumer<ConfigurableApplicationContext> beans, String... settings)
      throws IOException {
    agent.save(folder);
    return new RunningShop(
        new SpringApplicationBuilder(Shop.class)
            .initializers(beans::accept, RunningShop::unsetEmptySettings)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.main.banner-mode=off",
                "logging.level.root=off",
                "spring.security.user.password=word",
                "spring.security.user.roles=STAFF",
                "management.endpoint.health.show-details=always",
                "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
                "boundpermit.trust=" + folder.resolve("trust.yaml").toUri(),
                "boundpermit.confirmation-key=" + folder.resolve("recipient.jwk").toUri(),
                "boundpermit.store=jdbc:sqlite:" + folder.resolve("permits.db"),
                "boundpermit.open=GET /actuator/health,/v1/open/**",
                "boundpermit.nothing-done-statuses=422")
            .properties(settings)
            .run());
  }

  private static void unsetEmptySettings(ConfigurableApplicationContext context) {
    ((MapPropertySource) context.getEnvironment().getPropertySources().get("defaultProperties"))
        .getSource()
        .values()
        .removeIf(""::equals);
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  int calls() {
    return context.getBean(Shop.class).calls.get();
  }

  long checks(String... tags) {
    return context
        .getBean(MeterRegistry.class)
        .find("boundpermit.checks")
        .tags(tags)
        .timers()
        .stream()
        .mapToLong(Timer::count)
        .sum();
  }

  Reply health() throws IOException {
    return RawHttpConnection.bare(port(), "GET /actuator/health");
  }

  @Override
  public void close() {
    context.close();
  }
}
