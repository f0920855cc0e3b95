package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.WebhookTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Attempts one endpoint's deliveries, one at a time. A node leases the endpoint for each attempt,
 * so that no other node sends the same event or overtakes it. If the node dies, the lease runs out
 * and the delivery is still there. No transaction is open during a request. Not thread-safe.
 */
final class EventSender {
  /** How much longer than the request a lease lasts, for the work before and after it. */
  private static final Duration LEASE_MARGIN = Duration.ofSeconds(5);

  private static final int ID_DIGITS = 32;

  private record Attempt(WebhookTable.Delivery delivery, Instant lease) {}

  private final DeciderStore store;
  private final EndpointSettings endpoint;
  private final Consumer<String> warnings;
  private final EventPayloads payloads;
  private final EndpointClient client;

  /** The cause that was last warned of, so that an outage is one line in the log. */
  private String warnedOf = "";

  EventSender(DeciderStore store, EndpointSettings endpoint, Consumer<String> warnings) {
    this.store = store;
    this.endpoint = endpoint;
    this.warnings = warnings;
    payloads = new EventPayloads(store, endpoint.studio());
    client = new EndpointClient(endpoint);
  }

  /** Makes one attempt, and tells whether one was due. */
  boolean sendNext() throws InterruptedException {
    // Reading comes first so that an idle node writes nothing.
    if (store.read(transaction -> table(transaction).due(RetrySchedule.HORIZON)).isEmpty()) {
      return false;
    }
    Attempt attempt = store.write(this::begin).orElse(null);
    if (attempt == null) {
      return false;
    }
    try {
      send(attempt);
      return true;
    } catch (InterruptedException stopped) {
      end(attempt, Duration.ZERO, transaction -> true);
      throw stopped;
    }
  }

  private Optional<Attempt> begin(DeciderTransaction transaction) throws SQLException {
    Instant lease = transaction.now().plus(endpoint.timeout()).plus(LEASE_MARGIN);
    Optional<WebhookTable.Delivery> due = table(transaction).due(RetrySchedule.HORIZON);
    if (due.isPresent()) {
      table(transaction).lease(lease);
    }
    return due.map(delivery -> new Attempt(delivery, lease));
  }

  private void send(Attempt attempt) throws InterruptedException {
    LedgerRow row;
    String id;
    byte[] body;
    try {
      row = store.read(transaction -> transaction.row(attempt.delivery().seq()));
      id = idOf(row);
      body = payloads.of(row);
    } catch (RuntimeException e) {
      // It counts as an attempt, so that one unreadable row does not hold up the later events.
      failed(attempt, new EndpointClient.Failure("the event could not be read from the ledger"));
      throw e;
    }
    Optional<EndpointClient.Failure> failure = client.post(id, store.clock().instant(), body);
    if (failure.isPresent()) {
      failed(attempt, failure.get());
      return;
    }
    warnedOf = "";
    end(
        attempt,
        Duration.ZERO,
        transaction -> {
          table(transaction).delivered(row);
          return true;
        });
  }

  /** A restored database uses a row's number again, but never its hash. */
  private String idOf(LedgerRow row) {
    return "msg_"
        + Digests.ofTuple("webhook-id", store.read(DeciderTransaction::salt), row.string("hash"))
            .substring(0, ID_DIGITS);
  }

  private void failed(Attempt attempt, EndpointClient.Failure failure) {
    WebhookTable.Delivery delivery = attempt.delivery();
    Duration retryIn = RetrySchedule.delayAfter(delivery.attempts() + 1).orElse(null);
    end(
        attempt,
        RetrySchedule.pause(failure.retryAfter()),
        transaction -> {
          table(transaction).failed(delivery, failure.cause(), retryIn);
          return true;
        });
    String what =
        endpoint
            + " did not get the event of ledger row "
            + delivery.seq()
            + ": "
            + failure.cause();
    if (retryIn == null) {
      warnings.accept(
          what
              + ". That was the last attempt; to send it again, run: permit decider webhooks retry "
              + endpoint.name());
    } else if (!failure.cause().equals(warnedOf)) {
      warnings.accept(what + ". It will be retried");
    }
    warnedOf = failure.cause();
  }

  private void end(
      Attempt attempt, Duration pause, DeciderStore.TransactionOperation<Boolean> record) {
    store.write(
        transaction -> {
          table(transaction).endLease(attempt.lease(), pause);
          return record.run(transaction);
        });
  }

  private WebhookTable table(DeciderTransaction transaction) {
    return new WebhookTable(transaction, endpoint.name());
  }
}
