package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.store.WebhookTable;
import java.time.Duration;
import java.util.Optional;

/** What one webhook endpoint has not accepted yet. Immutable. */
public final class WebhookBacklog {
  private final WebhookTable.Backlog backlog;

  WebhookBacklog(WebhookTable.Backlog backlog) {
    this.backlog = backlog;
  }

  /** Returns the endpoint's name. */
  public String endpoint() {
    return backlog.endpoint();
  }

  /** Returns how many events wait for an attempt. The count stops at 10,000. */
  public long waiting() {
    return backlog.waiting();
  }

  /**
   * Returns how many events have had their last attempt, and are kept for {@link Webhooks#retry}.
   * The count stops at 10,000.
   */
  public long failed() {
    return backlog.failed();
  }

  /**
   * Returns the age of the oldest event that waits, or of the oldest row of the ledger that no node
   * has searched for this endpoint's events. It is zero if there is neither.
   */
  public Duration delay() {
    return backlog.delay();
  }

  /** Returns why an attempt last failed, unless every event has been delivered since. */
  public Optional<String> lastFailure() {
    return Optional.of(backlog.lastFailure())
        .filter(cause -> !cause.isEmpty() && waiting() + failed() > 0);
  }
}
