package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.ApprovalDetails;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A proposal, which is an action that waits for a person to grant or deny it, and its state when it
 * was read. Immutable. An agent wrote its text, so escape the text when you show it.
 */
public final class Approval {
  /** The state of a proposal. */
  public enum State {
    /** It waits for an answer, or for more grants. */
    PENDING,
    /** It has enough grants, and the proposer has not used it yet. */
    GRANTED,
    /** An approver denied it, or took the grant back. */
    DENIED,
    /** Its time ran out before it was used. */
    EXPIRED,
    /** The proposer withdrew it, or was removed. */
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
    private final boolean hasLapsed;

    Answer(LedgerRow row, boolean hasLapsed) {
      this.row = row;
      this.hasLapsed = hasLapsed;
    }

    /** Tells whether it is a grant, and not a denial. */
    public boolean granted() {
      return Proposal.isGrant(row);
    }

    /**
     * Tells whether it is a grant of an open proposal that no longer counts, as when its approver
     * has been removed.
     */
    public boolean hasLapsed() {
      return hasLapsed;
    }

    /** Returns the approver's name. */
    public String by() {
      return row.string("by");
    }

    /** Returns how the approver's name is known. */
    public Actor.Kind byKind() {
      return ActorIdentity.recorded(row).kind();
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

  /**
   * What one entry of the policy's {@code approval} asks for.
   *
   * @param count how many different approvers must grant
   * @param from the group that they must be in, if it names one
   * @param granted how many such approvers have granted
   */
  public record Need(int count, Optional<String> from, int granted) {}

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

  /** Returns its state. */
  public State state() {
    return details.proposal().state();
  }

  /** Returns the grants and denials, the oldest first. */
  public List<Answer> answers() {
    return details.proposal().answers().stream()
        .map(
            answer ->
                new Answer(
                    answer,
                    !Proposal.isFinal(state())
                        && !details.tally().counts(GrantTally.Grant.recorded(answer))))
        .toList();
  }

  /**
   * Returns what an open proposal needs, under the policies and the principals in force. It is
   * empty if any one grant is enough, and once the proposal has ended.
   */
  public List<Need> needs() {
    GrantTally tally = details.tally();
    return Proposal.isFinal(state())
        ? List.of()
        : tally.needs().stream()
            .map(
                need ->
                    new Need(need.count(), Optional.ofNullable(need.group()), tally.given(need)))
            .toList();
  }

  /** Returns the decision that used the grant, in its current state and without its permit. */
  public Optional<Decision> usedBy() {
    return Optional.ofNullable(details.usedBy()).map(Decision::new);
  }

  /**
   * Returns an earlier approval of the same action, if the proposer's request named one that was
   * already used, expired or cancelled. Show it to the approver, because the action may have been
   * taken already. To see the approval before that one, {@linkplain Approvals#get(long) get} the
   * earlier one by its id.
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

  /** Returns the proposer's reason for wanting the action. */
  public String rationale() {
    return row.string("rationale");
  }

  /** Returns why it needs a person. */
  public Reason reason() {
    return row.reason();
  }

  /** Returns more about why it needs a person, in words. It may be empty. */
  public String detail() {
    return row.string("detail");
  }

  /** Returns when it expires. A grant that is not used by then expires too. */
  public Instant expiresAt() {
    return Proposal.expiry(row);
  }
}
