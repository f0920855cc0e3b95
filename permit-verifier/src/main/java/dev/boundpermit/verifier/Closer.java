package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.SignedRequest;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Step 13 of a close: says what became of a permit, and uses up one that was never used. A wrong
 * "nothing done" would release money that was spent, so in any doubt it says that it cannot tell.
 * Every answer comes from a stored record, so every node gives the same one.
 */
record Closer(
    TimedStoreCalls calls, LateReservations late, Auditor auditor, @Nullable ConfirmationKey key) {

  Repeat close(SignedRequest signed, RequestContent content, long now) throws StepFailure {
    if (key == null) {
      throw cannotTell("this verifier has no confirmation key");
    }
    ScopedPermit permit = signed.presented().permit();
    VerificationContext context = signed.presented().context();
    ConfirmationSigner signer = ConfirmationSigner.of(key, signed, content, now);
    // A look comes first, because a reserve does not show a record that is older than a purged one.
    String id = Digests.ofTuple(permit.issuer(), permit.id());
    Optional<StoredReservation> found = ask(store -> store.find(id));
    if (found.isEmpty()) {
      reserve(reservationOf(permit, context, signer, now), signer);
      found = ask(store -> store.find(id));
    }
    Completion result = resultOf(found, signer);
    if (result.outcome() == Outcome.NOTHING_DONE) {
      requireProtectedSince(permit.lifetime().issuedAt().minus(context.trust.clockSkew()));
    }
    context.closedAs = result;
    return Repeat.ofClose(new Permit(permit), result);
  }

  static StepFailure.Refusal cannotTell(String why) {
    return StepFailure.refused(Step.CONSUME, Reason.CANNOT_TELL, Text.printable(why));
  }

  private static Reservation reservationOf(
      ScopedPermit permit, VerificationContext context, ConfirmationSigner signer, long now) {
    return Reservation.builder(permit.issuer(), permit.id())
        .forClose()
        .issuedAt(permit.lifetime().issuedAt(), context.trust.clockSkew())
        .expiresAt(permit.lifetime().expiresAt())
        .reservedAt(Instant.ofEpochSecond(now))
        .subject(permit.signed().token().subject())
        .action(
            new TreeSet<>(permit.types()).first(),
            String.valueOf(permit.claims().get("action_digest")))
        .attempt(context.id)
        .evidence(signer.evidence())
        .build();
  }

  /** Returns once the permit has a record: this one, or that of a request which came first. */
  private void reserve(Reservation reservation, ConfirmationSigner signer) throws StepFailure {
    auditor.requireWorking();
    ReserveResult result =
        StepFailure.callHook(
            Step.CONSUME,
            Dependency.CONSUME_STORE,
            () -> calls.reserve(reservation, () -> late.add(reservation, signer)));
    if (result instanceof ReserveResult.MaybeLost lost) {
      throw cannotTell(lost.explanation());
    } else if (result instanceof ReserveResult.Purged) {
      throw cannotTell("the store has purged permits as old as this");
    }
  }

  /** Returns the record's result with its confirmation, if the record is of this very permit. */
  private Completion resultOf(Optional<StoredReservation> found, ConfirmationSigner signer)
      throws StepFailure {
    StoredReservation record = found.orElseThrow(() -> cannotTell("the record has just vanished"));
    Reservation reservation = record.reservation();
    ConfirmationSigner first = ConfirmationSigner.fromEvidence(key, reservation.evidence());
    if (reservation.evidence().isEmpty()) {
      throw cannotTell(
          "the record was made with no confirmation key, so it names no permit's digest");
    } else if (!signer.isForSameRequest(first)) {
      throw cannotTell("another permit has used the id " + quote(reservation.permitId()));
    } else if (record.completion().isPresent()) {
      return confirmed(record.completion().get(), first);
    } else if (!reservation.isClose()) {
      throw StepFailure.refused(
              Step.CONSUME,
              Reason.IDEMPOTENCY_CONFLICT,
              "the permit's request was verified, and is not completed")
          .asRetryable();
    }
    // Nothing ever acts on a close's record, so any close may finish it, as after a crash.
    Completion nothing = confirmed(Completion.nothingDone(ProblemResponses.nothingDone()), first);
    if (ask(store -> store.complete(reservation.key(), nothing))) {
      auditor.completed(reservation, nothing, true);
      return nothing;
    }
    return resultOf(
        ask(store -> store.find(reservation.key())).filter(now -> now.completion().isPresent()),
        signer);
  }

  private static Completion confirmed(Completion result, ConfirmationSigner first)
      throws StepFailure {
    try {
      return result.confirmation().isPresent() ? result : first.confirmOrThrow(result);
    } catch (SigningException e) {
      throw StepFailure.couldNotCheck(
          Step.CONSUME, Dependency.CONFIRMATION_KEY, StepFailure.describe(e));
    }
  }

  /** Whatever the record says, an unprotected node may have acted on another delivery. */
  private void requireProtectedSince(Instant usableFrom) throws StepFailure {
    if (ask(ConsumeStore::unprotectedUntil).filter(end -> !end.isBefore(usableFrom)).isPresent()) {
      throw cannotTell(
          "the record says that nothing was done, but an unprotected node has run since the permit was issued");
    }
  }

  private <T> T ask(Function<ConsumeStore, T> question) throws StepFailure {
    return StepFailure.callHook(Step.CONSUME, Dependency.CONSUME_STORE, () -> calls.call(question));
  }
}
