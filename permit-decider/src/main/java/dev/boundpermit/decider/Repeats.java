package dev.boundpermit.decider;

import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says how a request that was decided earlier stands now. It changes nothing. */
record Repeats(Book book, @Nullable String issuer) {
  /** Answers a request whose id was seen before. Rows are parsed later, after the transaction. */
  Supplier<Decision> answer(ActionRequest request, String fingerprint, Requests.Seen seen)
      throws SQLException {
    if (!seen.fingerprint().equals(fingerprint)) {
      throw DeciderException.conflict(
          "the request id " + request.id + " was used for another action, or by another caller");
    }
    Row decided = book.row(seen.decision());
    Optional<Proposal> resumed = new Proposals(book).resumedBy(request, fingerprint);
    Supplier<Decision> standing = standing(decided, seen, true);
    return () -> resumed.map(proposal -> withNews(standing.get(), proposal)).orElseGet(standing);
  }

  Decision withoutPermit(Row decided) throws SQLException {
    return standing(decided, new Requests(book).of(decided), false).get();
  }

  private Supplier<Decision> standing(Row decided, Requests.Seen seen, boolean mayHavePermit)
      throws SQLException {
    if (seen.result() != 0) {
      Row result = book.row(seen.result());
      return () -> Decision.later(decided, result, issuer);
    }
    String permit = new Intents(book).pending(decided.seq()).orElse(null);
    if (permit == null) {
      return () ->
          decided.is(Row.Kind.EXEC_INTENT)
              ? Decision.first(decided, null, issuer)
                  .as(Decision.Kind.UNKNOWN, "it was permitted, and no report came within an hour")
              : Decision.first(decided, null, issuer);
    }
    String withheld = permit.isEmpty() ? "" : whyWithheld(decided.seq());
    String given = mayHavePermit && !permit.isEmpty() && withheld.isEmpty() ? permit : null;
    return () ->
        Decision.first(decided, given, issuer)
            .as(Decision.Kind.PENDING, "it was permitted, and is not reported yet" + withheld);
  }

  private String whyWithheld(long intent) throws SQLException {
    if (book.killSwitch) {
      return "; its permit is withheld, because the kill switch is on";
    }
    return new Revocations(book).isRevoked(intent) ? "; its permit is revoked" : "";
  }

  /** A proposer who resumes under the old request id would otherwise wait for ever. */
  private static Decision withNews(Decision first, Proposal proposal) {
    if (first.approvalId().orElse(0) != proposal.id()) {
      return first;
    }
    return switch (proposal.state()) {
      case PENDING -> first;
      case DENIED -> first.as(Reason.APPROVAL_DENIED, proposal.denial());
      case GRANTED, EXPIRED, CANCELLED, USED ->
          first.as(
              Decision.Kind.PROPOSED,
              "approval "
                  + proposal.id()
                  + " is "
                  + proposal.state().code()
                  + ", but this request id keeps its first answer: send a new one");
    };
  }
}
