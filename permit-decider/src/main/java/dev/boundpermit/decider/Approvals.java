package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.FormatException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Proposals, and people's answers to them. An answer takes the approver's name for the ledger, and
 * is a {@link DeciderException} if the proposal has ended. A comment has at most 2,000 characters.
 */
public final class Approvals {
  private static final int MOST_IN_A_PAGE = 1000;
  private static final int BYTES_IN_A_PAGE = 4 * 1024 * 1024;
  private static final int LONGEST_COMMENT = 2000;

  private final Books books;
  private final Minter minter;
  private final ApprovalWatcher watcher;

  Approvals(Books books, Minter minter) {
    this.books = books;
    this.minter = minter;
    this.watcher = new ApprovalWatcher(books);
  }

  /** Returns the newest that are pending: up to 1,000, or 4 MiB. */
  public List<Approval> pending() {
    return pendingBefore(Long.MAX_VALUE);
  }

  /** Returns the page that follows the one that ended with this id. The last is empty. */
  public List<Approval> pendingBefore(long id) {
    return books.read(
        book -> {
          Proposals proposals = new Proposals(book);
          List<Approval> page = new ArrayList<>();
          long bytes = 0;
          for (long seq : proposals.pending(0, id, MOST_IN_A_PAGE)) {
            Optional<Proposal> proposal = proposals.find(seq);
            if (proposal.isPresent() && proposal.get().state() == Approval.State.PENDING) {
              Approval approval = withEarlier(book, proposal.get());
              page.add(approval);
              bytes += approval.size();
            }
            if (bytes > BYTES_IN_A_PAGE) {
              break;
            }
          }
          return List.copyOf(page);
        });
  }

  /** Returns any approval, in whatever state, for an approver to read. */
  public Approval get(long id) {
    return books.read(book -> withEarlier(book, existing(book, id)));
  }

  /** Returns an approval to its proposer. For any other caller it is not found. */
  public Approval get(Caller proposer, long id) {
    return books.read(book -> withEarlier(book, new Proposals(book).of(proposer, id)));
  }

  /**
   * Completes with the approval once it is no longer pending, or as it is when the timeout has
   * passed. It sees answers that are given on any node, and holds no thread while it waits. One
   * thread completes all of these futures, so do slow work in an async stage.
   */
  public CompletableFuture<Approval> whenAnswered(Approval approval, Duration timeout) {
    return approval.state() == Approval.State.PENDING
        ? watcher.watch(approval.id(), timeout, this::get)
        : CompletableFuture.completedFuture(approval);
  }

  /** Lets the proposer ask again with {@link ActionRequest.Builder#approval}, once. */
  public void grant(long id, String by) {
    grant(id, by, "");
  }

  /** Grants, with a comment. */
  public void grant(long id, String by, String comment) {
    String name = approver(by);
    String text = comment(comment);
    books.write(book -> new Proposals(book).grant(id, name, text));
  }

  /** Ends the proposal. It also takes back a grant that is not used yet. */
  public void deny(long id, String by) {
    deny(id, by, "");
  }

  /** Denies, with a comment that the proposer gets as the detail of its next decision. */
  public void deny(long id, String by, String comment) {
    String name = approver(by);
    String text = comment(comment);
    books.write(book -> new Proposals(book).end(id, Approval.State.DENIED, name, text));
  }

  /** Withdraws the caller's own proposal, whether it is pending or granted. */
  public void cancel(Caller proposer, long id) {
    books.write(
        book -> {
          Proposals proposals = new Proposals(book);
          return proposals.end(
              proposals.of(proposer, id).id(), Approval.State.CANCELLED, proposer.name, null);
        });
  }

  /** Grants, and decides at once under a new request id. It is still the proposer who reports. */
  public Decision approve(long id, String by) {
    return approve(id, by, "");
  }

  /** Approves, with a comment. */
  public Decision approve(long id, String by, String comment) {
    String name = approver(by);
    String text = comment(comment);
    return books
        .write(
            book -> {
              Row proposal = new Proposals(book).grant(id, name, text);
              return new Deciding(
                      minter,
                      book.rules(),
                      proposer(proposal),
                      ActionRequest.recorded(proposal).approval(id).build(),
                      null,
                      null)
                  .in(book);
            })
        .get();
  }

  private static Proposal existing(Book book, long id) throws SQLException {
    return new Proposals(book)
        .find(id)
        .orElseThrow(() -> DeciderException.notFound("there is no approval " + id));
  }

  private Approval withEarlier(Book book, Proposal proposal) throws SQLException {
    long earlier = proposal.row().number("earlier_approval_id");
    return approval(
        book, proposal, earlier == 0 ? null : approval(book, existing(book, earlier), null));
  }

  private Approval approval(Book book, Proposal proposal, @Nullable Approval earlier)
      throws SQLException {
    Row use = proposal.use().orElse(null);
    return new Approval(
        proposal,
        use == null ? null : new Repeats(book, minter.issuer()).withoutPermit(use),
        earlier);
  }

  /**
   * A presenter who could not have had a permit then gets none now, under rules that have come to
   * mint one. The row's presenter was checked when it was proposed, except in format version 1.
   */
  private static Caller proposer(Row proposal) {
    Caller caller = Caller.named(proposal.caller());
    if (proposal.has("no_permit")) {
      return caller.withNoPermits();
    }
    return proposal.isFirstFormat() ? caller : caller.asGateway();
  }

  private static String approver(String name) {
    return Inputs.name("the approver's name", name);
  }

  private static @Nullable String comment(String comment) {
    if (comment.length() > LONGEST_COMMENT) {
      throw new FormatException("a comment has at most " + LONGEST_COMMENT + " characters");
    }
    return comment.isBlank() ? null : Inputs.text("the comment", comment);
  }
}
