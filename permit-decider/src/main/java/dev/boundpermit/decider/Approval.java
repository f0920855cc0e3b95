package dev.boundpermit.decider;

import java.time.Instant;
import java.util.UUID;

/**
 * A proposal that waits for a person. Immutable. Its text is an agent's: escape it when you show
 * it.
 */
public final class Approval {
  private final Row row;

  Approval(Row row) {
    this.row = row;
  }

  /** Returns its id, which is that of the decision that proposed it. */
  public long id() {
    return row.seq();
  }

  /** Returns what is asked for. */
  public ActionRequest request() {
    return ActionRequest.recorded(row).id(UUID.fromString(row.requestId())).build();
  }

  /** Returns the name of the caller who proposed it. */
  public String proposer() {
    return row.caller();
  }

  /** Returns why they want it. */
  public String rationale() {
    return row.string("rationale");
  }

  /** Returns why it needs a person. */
  public Reason reason() {
    return row.reason();
  }

  /** Returns when it ends, granted or not. */
  public Instant expiresAt() {
    return row.fields().instant("created_at").plus(Proposals.LIFE);
  }
}
