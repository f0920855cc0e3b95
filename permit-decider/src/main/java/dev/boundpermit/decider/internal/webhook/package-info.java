/**
 * Tells HTTP endpoints of the decider's events.
 *
 * <p>Every event is a row of the ledger, written in the transaction that decided it, so deciding
 * knows nothing of webhooks. Each endpoint has a thread on each node. On it, {@code EventCollector}
 * searches the new rows and stores a delivery for each event, and {@code EventSender} attempts the
 * deliveries that are due. Both keep their progress in the database, so any node can continue.
 */
@NullMarked
package dev.boundpermit.decider.internal.webhook;

import org.jspecify.annotations.NullMarked;
