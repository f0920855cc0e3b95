package dev.boundpermit.decider.internal.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.WebhookEndpoint;
import dev.boundpermit.decider.WebhookEvent;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Webhooks through the public API, on their own threads. */
class SenderThreadsTest {
  private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.NEEDING_APPROVAL);
  private final Decider decider = fixture.decider;
  private final Receiver receiver = new Receiver();
  private final BlockingQueue<String> warnings = new LinkedBlockingQueue<>();

  @AfterEach
  void close() throws IOException {
    fixture.close();
    receiver.close();
  }

  @Test
  void aNewEndpointGetsOnlyLaterEventsOfItsTypes() throws Exception {
    decider.setKillSwitch(false, "before");
    start(decider, endpoint("bot", receiver.url()).events(WebhookEvent.KILL_SWITCH_SET));
    fixture.pay(1);
    decider.setKillSwitch(true, "after");

    assertThat(receiver.next().data().members())
        .containsEntry("by", "after")
        .containsEntry("engaged", true);
  }

  @Test
  void aSilentEndpointHoldsUpNeitherAnotherNorADecisionNorClosing() throws Exception {
    try (Receiver silent = new Receiver()) {
      silent.handler = Receiver.silent();
      Decider node = fixture.node().sqlite(fixture.file());
      start(
          node,
          endpoint("silent", silent.url()).timeout(Duration.ofSeconds(60)),
          endpoint("bot", receiver.url()));
      fixture.pay(1);
      String id = silent.next().id();

      node.setKillSwitch(true, "ada");
      assertThat(receiver.next().id()).isEqualTo(id);
      assertThat(receiver.next().type()).isEqualTo("kill_switch.set");
      node.close();
      assertThat(warnings).as("the attempt has not timed out").isEmpty();

      // The clock stands still, so this is sent only if closing gave the lease back.
      silent.handler = Receiver.answering(204);
      start(decider, endpoint("silent", silent.url()));
      assertThat(silent.next().id()).isEqualTo(id);
    }
  }

  @Test
  void aFailureIsToldWithoutTheUrlOrTheSecret() throws Exception {
    receiver.handler = Receiver.silent();
    try (Receiver rude = new Receiver()) {
      rude.handler = HttpExchange::close;
      start(
          decider,
          endpoint("slow", receiver.url()).timeout(Duration.ofSeconds(1)),
          endpoint("rude", rude.url()));
      fixture.pay(1);

      assertThat(List.of(nextWarning(), nextWarning()))
          .containsExactlyInAnyOrder(
              "the webhook endpoint slow did not get the event of ledger row 2: it did not answer within 1 s. It will be retried",
              "the webhook endpoint rude did not get the event of ledger row 2: the connection ended without a valid answer. It will be retried");
    }
    decider.close();
    assertThat(Files.readString(fixture.file(), ISO_8859_1))
        .contains("did not answer within")
        .doesNotContain("t0ps3cret", "127.0.0.1", Receiver.SECRET.substring(6), "a".repeat(32));
  }

  @Test
  void aNameIsTakenOnce() {
    start(decider, endpoint("bot", receiver.url()));

    assertThatThrownBy(() -> start(decider, endpoint("bot", receiver.url())))
        .hasMessage("the webhook endpoint bot is given twice");
  }

  private String nextWarning() throws InterruptedException {
    return requireNonNull(warnings.poll(1, TimeUnit.MINUTES), "there was no warning");
  }

  private void start(Decider node, WebhookEndpoint.Builder... endpoints) {
    node.webhooks()
        .start(Stream.of(endpoints).map(WebhookEndpoint.Builder::build).toList(), warnings::add);
  }

  private static WebhookEndpoint.Builder endpoint(String name, URI url) {
    return WebhookEndpoint.builder(name, url).secret(Receiver.SECRET);
  }
}
