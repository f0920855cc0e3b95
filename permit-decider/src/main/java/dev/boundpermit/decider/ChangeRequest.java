package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import java.time.Instant;
import java.util.List;

/**
 * A change that one admin has asked for, and that waits for a second admin to ask too. Immutable.
 */
public final class ChangeRequest {
  private final LedgerRow row;

  ChangeRequest(LedgerRow row) {
    this.row = row;
  }

  /** Returns what is asked for, such as "add ada with the role approve and the group finance". */
  public String description() {
    return row.string("description");
  }

  /** Returns what a ratification would change, in sentences. It is empty for any other request. */
  public List<String> changes() {
    return row.strings("changes");
  }

  /** Returns the name of the admin who asked. */
  public String by() {
    return row.string("by");
  }

  /** Returns when the request ends, if no second admin has asked by then. */
  public Instant expiresAt() {
    return row.createdAt().plus(SecondAdminRule.REQUEST_LIFETIME);
  }
}
