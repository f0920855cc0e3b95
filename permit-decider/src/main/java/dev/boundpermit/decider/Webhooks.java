package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.WebhookTable;
import dev.boundpermit.decider.internal.webhook.SenderThreads;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sends a decider's events to HTTP endpoints, signed as Standard Webhooks specifies. Each event is
 * a row of the ledger, so it is sent whichever process wrote it, and no decision waits for an
 * endpoint. An event is sent at least once. Thread-safe.
 */
public final class Webhooks {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final DeciderStore store;
  private final SenderThreads senders;

  Webhooks(DeciderStore store) {
    this.store = store;
    senders = new SenderThreads(store);
  }

  /**
   * Sends events to these endpoints until the decider is closed. An endpoint whose name is new to
   * the database gets the events from now on, and any other continues where it was. Failures are
   * logged to the {@link System.Logger} {@code dev.boundpermit}.
   */
  public void start(List<WebhookEndpoint> endpoints) {
    start(endpoints, warning -> LOG.log(System.Logger.Level.WARNING, warning));
  }

  /** Does what {@link #start(List)} does, and hands each warning to you instead of the logger. */
  public void start(List<WebhookEndpoint> endpoints, Consumer<String> warnings) {
    senders.start(endpoints.stream().map(endpoint -> endpoint.settings).toList(), warnings);
  }

  /** Returns the backlog of every endpoint that the database knows, in the order of their names. */
  public List<WebhookBacklog> backlogs() {
    return store.read(WebhookTable::backlogs).stream().map(WebhookBacklog::new).toList();
  }

  /**
   * Has every undelivered event of an endpoint sent now, including those that have had their last
   * attempt. Their attempts are counted afresh.
   *
   * @return how many events there are
   */
  @CanIgnoreReturnValue
  public int retry(String endpoint) {
    return store.write(transaction -> WebhookTable.existing(transaction, endpoint).retryAll());
  }

  /**
   * Gives up the events of an endpoint that have had their last attempt. Their rows stay in the
   * ledger.
   *
   * @return how many events there were
   */
  @CanIgnoreReturnValue
  public int discardFailed(String endpoint) {
    return store.write(transaction -> WebhookTable.existing(transaction, endpoint).discardFailed());
  }

  /**
   * Forgets an endpoint and gives up all its undelivered events. A node that still sends to it adds
   * it again, as a new endpoint.
   */
  public void remove(String endpoint) {
    store.write(transaction -> WebhookTable.existing(transaction, endpoint).remove());
  }

  void stop() {
    senders.stop();
  }
}
