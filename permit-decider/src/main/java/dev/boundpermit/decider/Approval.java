package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.ApprovalDetails;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A proposal for a person to answer, as it stood when it was read. Immutable. Its text is an
 * agent's: escape it when you show it.
 */
public final class Approval {
  /** What has become of a proposal. */
  public enum State {
    /** It waits for an answer. */
    PENDING,
    /** It is granted, and the proposer has not used the grant yet. */
    GRANTED,
    /** An approver denied it, or took the grant back. */
    DENIED,
    /** Its time ran out before it was used. */
    EXPIRED,
    /** The proposer withdrew it. */
    CANCELLED,
    /** A decision has used the grant up. */
    USED;

    /** Returns its name on the wire, such as {@code pending}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  /** One approver's grant or denial. Immutable. */
  public static final class Answer {
    private final LedgerRow row;

    Answer(LedgerRow row) {
      this.row = row;
    }

    /** Tells whether it is a grant, and not a denial. */
    public boolean granted() {
      return Proposal.stateAfter(row) == State.GRANTED;
    }

    /** Returns the approver's name. */
    public String by() {
      return row.string("by");
    }

    /** Returns when it was given. */
    public Instant at() {
      return row.createdAt();
    }

    /** Returns what the approver wrote. The proposer can read it too. */
    public Optional<String> comment() {
      return row.optional("comment");
    }
  }

  private final ApprovalDetails details;
  private final LedgerRow row;

  Approval(ApprovalDetails details) {
    this.details = details;
    this.row = details.proposal().row();
  }

  /** Returns its id, which is that of the decision that proposed it. */
  public long id() {
    return row.seq();
  }

  /** Returns what has become of it. */
  public State state() {
    return details.proposal().state();
  }

  /** Returns the grants and denials, the oldest first. */
  public List<Answer> answers() {
    return details.proposal().answers().stream().map(Answer::new).toList();
  }

  /** Returns the decision that used the grant, as a repeat would get it now, but with no permit. */
  public Optional<Decision> usedBy() {
    return Optional.ofNullable(details.usedBy()).map(Decision::new);
  }

  /**
   * Returns the approval of the same action that the proposer brought with this one, and that was
   * used, expired or cancelled. Show it to the approver: the action may have been taken already.
   * Its own earlier approval is not loaded until you {@linkplain Approvals#get(long) get} it.
   */
  public Optional<Approval> earlier() {
    return Optional.ofNullable(details.earlier()).map(Approval::new);
  }

  /** Returns what is asked for. */
  public ActionRequest request() {
    return new ActionRequest(RequestedAction.recorded(row));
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
    return row.createdAt().plus(Proposal.LIFETIME);
  }
}
