package dev.boundpermit.decider.internal.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.WebhookEvent;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.WebhookTable;
import java.net.URI;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** One node's work for one endpoint, which a test runs on its own thread. */
final class SteppedNode {
  static final String ENDPOINT = "bot";

  final List<String> warnings = new ArrayList<>();
  final EventCollector collector;
  final EventSender sender;
  private final Receiver receiver;

  SteppedNode(Decider decider, Receiver receiver, String... secrets) {
    this.receiver = receiver;
    DeciderStore store = DeciderFixture.storeOf(decider);
    EndpointSettings endpoint =
        new EndpointSettings(
            ENDPOINT,
            receiver.url(),
            Stream.concat(Stream.of(Receiver.SECRET), Stream.of(secrets))
                .map(SigningSecret::parse)
                .toList(),
            EnumSet.allOf(WebhookEvent.class),
            EndpointSettings.DEFAULT_TIMEOUT,
            false,
            URI.create("https://studio.example"));
    store.write(transaction -> new WebhookTable(transaction, ENDPOINT).register());
    collector = new EventCollector(store, endpoint, warnings::add);
    sender = new EventSender(store, endpoint, warnings::add);
  }

  /** Does all that is due, and returns what the receiver was sent. */
  @CanIgnoreReturnValue
  List<Receiver.Received> run() throws InterruptedException {
    boolean hasMore = true;
    while (hasMore) {
      boolean hasMoreRows = collector.collect();
      hasMore = sender.sendNext() || hasMoreRows;
    }
    return receiver.drain();
  }

  Receiver.Received only() throws InterruptedException {
    List<Receiver.Received> sent = run();
    assertThat(sent).hasSize(1);
    return sent.get(0);
  }
}
