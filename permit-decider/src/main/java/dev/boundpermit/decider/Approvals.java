package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.ApprovalReader;
import dev.boundpermit.decider.internal.engine.ApprovalWatcher;
import dev.boundpermit.decider.internal.engine.ApproveOperation;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.PermitMinter;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalGrants;
import dev.boundpermit.decider.internal.store.ProposalTable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lists and answers proposals, which are the actions that wait for a person's approval.
 *
 * <p>Each method that answers takes the approver, whose name goes into the ledger, and throws
 * {@link DeciderException} if the proposal has already ended. An approver that is given as a string
 * is {@linkplain Actor#named only a name}, which cannot grant where an entry of the policy's {@code
 * approval} holds. A comment has at most 2,000 characters.
 */
public final class Approvals {

  private static final int LONGEST_COMMENT = 2000;

  private final DeciderStore store;
  private final PermitMinter minter;
  private final ApprovalWatcher<Approval> watcher;

  Approvals(DeciderStore store, PermitMinter minter) {
    this.store = store;
    this.minter = minter;
    this.watcher = new ApprovalWatcher<>(store);
  }

  /**
   * Returns the first page of pending approvals, the newest first. A page ends at 1,000 approvals,
   * or at about 4 MiB.
   */
  public List<Approval> pending() {
    return pendingBefore(Long.MAX_VALUE);
  }

  /** Returns the next page, given the last id of the page before. An empty page marks the end. */
  public List<Approval> pendingBefore(long id) {
    return pendingBefore(id, Integer.MAX_VALUE);
  }

  /** Does the same, but the page also ends after {@code most} approvals. */
  public List<Approval> pendingBefore(long id, int most) {
    return store.read(transaction -> reader(transaction).pendingBefore(id, most)).stream()
        .map(Approval::new)
        .toList();
  }

  /** Returns how many approvals are pending, but counts no further than {@code most}. */
  public int countPending(int most) {
    return store
        .read(transaction -> new ProposalTable(transaction).pending(0, Long.MAX_VALUE, most))
        .size();
  }

  /** Returns any approval, in whatever state, for an approver to read. */
  public Approval get(long id) {
    return new Approval(store.read(transaction -> reader(transaction).get(id)));
  }

  /** Returns an approval if this caller proposed it. For any other caller it is not found. */
  public Approval get(Caller proposer, long id) {
    return new Approval(store.read(transaction -> reader(transaction).get(proposer.identity, id)));
  }

  /**
   * Returns a future that completes when the approval is no longer pending, or when the timeout has
   * passed. It sees answers that are given through any decider on the same database, and blocks no
   * thread while it waits. One thread completes all of these futures, so do slow work in an async
   * stage.
   */
  public CompletableFuture<Approval> whenAnswered(Approval approval, Duration timeout) {
    return approval.state() == Approval.State.PENDING
        ? watcher.watch(approval.id(), timeout, this::get)
        : CompletableFuture.completedFuture(approval);
  }

  /**
   * Grants a proposal. The proposer can then use the grant once, by asking again with {@link
   * ActionRequest.Builder#approval}.
   */
  public void grant(long id, String by) {
    grant(id, by, "");
  }

  /** Grants, with a comment. */
  public void grant(long id, String by, String comment) {
    grant(id, Actor.named(by), comment);
  }

  /**
   * Adds an approver's grant, with a comment that may be empty. The proposal stays pending until it
   * has all that it {@linkplain Approval#needs needs}.
   *
   * @return its state afterwards
   * @throws DeciderException of the kind {@code FORBIDDEN} if the grant would count toward nothing,
   *     or {@code CONFLICT} if this approver has granted already
   */
  @CanIgnoreReturnValue
  public Approval.State grant(long id, Actor by, String comment) {
    String text = comment(comment);
    return by.write(
        store,
        transaction -> {
          ProposalGrants.inForce(transaction).grant(id, by.identity, text);
          return new ProposalTable(transaction).find(id).orElseThrow().state();
        },
        Role.APPROVE,
        Role.ADMIN);
  }

  /** Denies a proposal. This also takes back a grant that has not been used yet. */
  public void deny(long id, String by) {
    deny(id, by, "");
  }

  /** Denies, with a comment that the proposer gets as the detail of its next decision. */
  public void deny(long id, String by, String comment) {
    deny(id, Actor.named(by), comment);
  }

  /** Denies, with a comment that may be empty. Any approver's denial ends the proposal. */
  public void deny(long id, Actor by, String comment) {
    String text = comment(comment);
    by.write(
        store,
        transaction ->
            new ProposalTable(transaction).end(id, Approval.State.DENIED, by.identity, text),
        Role.APPROVE,
        Role.ADMIN);
  }

  /** Withdraws the caller's own proposal, whether it is pending or granted. */
  public void cancel(Caller proposer, long id) {
    store.write(
        transaction -> {
          ProposalTable proposals = new ProposalTable(transaction);
          return proposals.end(
              proposals.of(proposer.identity.current(transaction).name(), id).id(),
              Approval.State.CANCELLED,
              proposer.identity.asActor(),
              null);
        });
  }

  /**
   * Grants a proposal, and at once decides its action again under a new request id. The proposer
   * must still report the outcome.
   */
  public Decision approve(long id, String by) {
    return approve(id, by, "");
  }

  /** Approves, with a comment. */
  public Decision approve(long id, String by, String comment) {
    return approve(id, Actor.named(by), comment);
  }

  /**
   * Approves, with a comment that may be empty. If more grants are needed, the decision is {@code
   * PROPOSED}.
   */
  public Decision approve(long id, Actor by, String comment) {
    String text = comment(comment);
    return new Decision(
        by.write(
                store,
                transaction -> new ApproveOperation(transaction, minter).run(id, by.identity, text),
                Role.APPROVE,
                Role.ADMIN)
            .get());
  }

  private ApprovalReader reader(DeciderTransaction transaction) {
    return new ApprovalReader(transaction, minter.issuer());
  }

  private static @Nullable String comment(String comment) {
    if (comment.length() > LONGEST_COMMENT) {
      throw new FormatException("a comment has at most " + LONGEST_COMMENT + " characters");
    }
    return comment.isBlank() ? null : ArgumentChecks.withoutKey("the comment", comment);
  }
}
