package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.refunds.ApprovalsModel.Approver;
import dev.boundpermit.decider.refunds.ApprovalsModel.Member;
import java.time.Duration;
import java.time.ZoneId;

/**
 * One thing that happens to a decider. A step refers to an earlier request, intent or proposal by
 * how far {@code back} it is from the latest, and does nothing if there is none yet.
 */
sealed interface Step {
  /** How a request that cites an approval differs from what was proposed. */
  enum Difference {
    NONE,
    AGENT,
    AMOUNT
  }

  enum Outcome {
    SUCCESS,
    FAILURE,
    NO_EFFECT,
    NOT_ATTEMPTED
  }

  record Ask(Refund refund) implements Step {}

  /** Sends an earlier request again, under its id. */
  record Repeat(int back) implements Step {}

  /** Asks again for what a limit last denied, at the time that it named or a moment before. */
  record AskAtReset(Duration early) implements Step {}

  record Report(int back, Outcome outcome) implements Step {}

  record Release(int back) implements Step {}

  record Grant(int back, Approver by) implements Step {}

  record Approve(int back, Approver by) implements Step {}

  record Deny(int back, Approver by) implements Step {}

  record Cancel(int back) implements Step {}

  record Resume(int back, Difference difference) implements Step {}

  /** Adds a principal, or changes it if it exists. */
  record SetPrincipal(String name, Member member) implements Step {}

  record RemovePrincipal(String name) implements Step {}

  /** Changes the role or the groups of someone who has granted a proposal. */
  record ChangeGrantor(int back, Member member) implements Step {}

  /** Removes someone who has granted a proposal, and adds a principal just like them. */
  record ReplaceGrantor(int back) implements Step {}

  /** Ratifies the rules in force, with a part of them taken from other rules. */
  record Ratify(Part part, RefundRules from) implements Step {}

  enum Part {
    ALL,
    FIRST_LIMIT,
    AMOUNTS,
    APPROVAL
  }

  record SetZone(ZoneId zone) implements Step {}

  record MoveClock(Duration by) implements Step {}

  /** Adds enough rows to the ledger for the decider to trust the clock, and lets it purge. */
  record Purge() implements Step {}
}
