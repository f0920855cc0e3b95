package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.WebhookEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookCommandsTest {
  private static final String SECRET = "whsec_" + "abcd".repeat(10);

  @TempDir Path folder;

  @Test
  void aBacklogIsListedRetriedAndRemovedWithNoKey() throws Exception {
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.start();
    try (Decider decider =
        Decider.builder()
            .createIfMissing()
            .key(SigningKey.generate())
            .sqlite(folder.resolve("decider.db"))) {
      URI url = URI.create("http://127.0.0.1:" + receiver.getAddress().getPort() + "/none");
      CountDownLatch failed = new CountDownLatch(1);
      decider
          .webhooks()
          .start(
              List.of(WebhookEndpoint.builder("bot", url).secret(SECRET).build()),
              warning -> failed.countDown());
      decider.setKillSwitch(true, "ada");
      assertThat(failed.await(1, TimeUnit.MINUTES)).isTrue();
    } finally {
      receiver.stop(0);
    }

    assertThat(webhooks("list")).containsPattern("bot +1 +0 +\\d+ s +it answered 404");
    assertThat(webhooks("discard", "bot")).contains("given up: 0.");
    assertThat(webhooks("retry", "bot")).contains("sent again: 1.");
    assertThat(webhooks("list", "--json")).contains("\"waiting\":1");
    assertThat(webhooks("remove", "bot")).contains("is removed");
    assertThat(webhooks("list")).doesNotContain("bot");
  }

  @Test
  void aWrongFileStopsTheServerBeforeItMakesADatabase() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("webhooks.yaml"),
            "endpoints: [{name: bot, url: 'localhost/hook', secrets: [" + SECRET + "]}]");
    Path policies = Files.writeString(folder.resolve("policies.yaml"), "policies: []");
    Path database = folder.resolve("decider.db");

    Run.of(
            "decider",
            "serve",
            "--port=0",
            "--webhooks",
            file,
            "--policies",
            policies,
            "--db",
            database)
        .complains("webhooks.yaml: line 1", "must start with https://");
    assertThat(database).doesNotExist();
  }

  private String webhooks(String... words) {
    return Run.of(
            Stream.of(
                    List.of("decider", "webhooks"),
                    List.of(words),
                    List.of("--db=" + folder.resolve("decider.db")))
                .flatMap(List::stream)
                .toArray())
        .result();
  }
}
