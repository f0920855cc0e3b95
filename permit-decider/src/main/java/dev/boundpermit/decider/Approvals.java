package dev.boundpermit.decider;

import java.util.List;

/**
 * A person's answers to proposals. Each takes their name, for the ledger, and is a {@link
 * DeciderException} if the proposal is not pending.
 */
public final class Approvals {
  private final Books books;
  private final Minter minter;

  Approvals(Books books, Minter minter) {
    this.books = books;
    this.minter = minter;
  }

  /** Returns the newest that are pending: up to 1,000, or 4 MiB. */
  public List<Approval> pending() {
    return pendingBefore(Long.MAX_VALUE);
  }

  /** Returns the page that follows the one that ended with this id. The last is empty. */
  public List<Approval> pendingBefore(long id) {
    return books.read(book -> new Proposals(book).pendingBefore(id)).stream()
        .map(Approval::new)
        .toList();
  }

  /** Lets the proposer ask again with {@link ActionRequest.Builder#approval}, once. */
  public void grant(long id, String by) {
    String name = Inputs.name("the approver's name", by);
    books.write(book -> new Proposals(book).grant(id, name));
  }

  /** Ends the proposal. */
  public void deny(long id, String by) {
    String name = Inputs.name("the approver's name", by);
    books.write(book -> new Proposals(book).deny(id, name));
  }

  /** Grants, and decides at once under a new request id. It is still the proposer who reports. */
  public Decision approve(long id, String by) {
    String name = Inputs.name("the approver's name", by);
    return books
        .write(
            book -> {
              Row proposal = new Proposals(book).grant(id, name);
              return new Deciding(
                      minter,
                      book.rules(),
                      proposer(proposal),
                      ActionRequest.recorded(proposal).approval(id).build(),
                      command -> true)
                  .in(book);
            })
        .get();
  }

  /**
   * A presenter who could not have had a permit then gets none now, under rules that have come to
   * mint one.
   */
  private static Caller proposer(Row proposal) {
    Caller caller = Caller.named(proposal.caller());
    return proposal.optional("no_permit").isPresent() ? caller.withNoPermits() : caller;
  }
}
