package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.SignedRequest;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.http.AcceptEncoding;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Step 13: reserves the permit's id in the store, so that it cannot be used again. This is the only
 * step that changes anything.
 */
final class ConsumeStep {
  final Closer closer;
  private final TimedStoreCalls calls;
  private final LateReservations late;
  private final LateResults lateResults;
  private final SizeLimits limits;
  private final Auditor auditor;
  private final @Nullable ConfirmationKey confirmationKey;

  ConsumeStep(
      TimedStoreCalls calls,
      SizeLimits limits,
      Auditor auditor,
      @Nullable ConfirmationKey confirmationKey) {
    this.calls = calls;
    this.late = new LateReservations(calls, auditor);
    this.lateResults = new LateResults(calls.store(), auditor);
    this.limits = limits;
    this.auditor = auditor;
    this.confirmationKey = confirmationKey;
    closer = new Closer(calls, late, auditor, confirmationKey);
  }

  ConfirmationSigner signer(SignedRequest signed, RequestContent content, long now) {
    return confirmationKey == null
        ? ConfirmationSigner.NONE
        : ConfirmationSigner.of(confirmationKey, signed, content, now);
  }

  Verdict reserve(MatchedCall matched, RequestContent content, ConfirmationSigner signer, long now)
      throws StepFailure {
    auditor.requireWorking();
    Call call = new Call(matched);
    Permit permit = call.permit();
    String fingerprint = fingerprint(call, content);
    Reservation reservation =
        Reservation.builder(permit.issuer(), permit.id())
            .fingerprint(fingerprint)
            .issuedAt(permit.issuedAt(), matched.context().trust.clockSkew())
            .expiresAt(permit.expiresAt())
            .reservedAt(Instant.ofEpochSecond(now))
            .subject(permit.subject())
            .action(call.actionType(), call.action().digest())
            .attempt(matched.context().id)
            .evidence(signer.evidence())
            .readOnly(matched.type().readOnly())
            .build();
    requireSigner(reservation);
    ReserveResult result =
        StepFailure.callHook(
            Step.CONSUME,
            Dependency.CONSUME_STORE,
            () -> calls.reserve(reservation, () -> late.add(reservation, signer)));
    if (result instanceof ReserveResult.Granted) {
      return new Verified(
          call,
          new Completer(
              calls, auditor, lateResults, reservation, signer, limits.storedResponseBytes));
    } else if (result instanceof ReserveResult.Completed done
        && done.fingerprint().equals(fingerprint)) {
      return new Repeat(
          permit,
          confirmed(done.completion(), reservation, signer),
          call.request().headers(AcceptEncoding.FIELD));
    } else if (result instanceof ReserveResult.MaybeLost lost) {
      throw StepFailure.couldNotCheck(
          Step.CONSUME, Dependency.CONSUME_STORE, Text.printable(lost.explanation()));
    } else if (result instanceof ReserveResult.Purged) {
      throw StepFailure.refused(
          Step.CONSUME,
          Reason.EXPIRED,
          "the store has purged permits as old as this; check this node's clock");
    } else if (result instanceof ReserveResult.Open open
        && open.fingerprint().equals(fingerprint)) {
      throw StepFailure.refused(
              Step.CONSUME,
              Reason.IDEMPOTENCY_CONFLICT,
              "this request was verified before, and is not completed")
          .asRetryable();
    }
    throw StepFailure.refused(
        Step.CONSUME,
        Reason.IDEMPOTENCY_CONFLICT,
        "a close or another request has used the id " + quote(permit.id()));
  }

  /**
   * While the signer is known to be failing, no new permit is used up, because the agent could not
   * learn what was done with it. A permit that is already used goes on, so a retry gets its result.
   */
  private void requireSigner(Reservation reservation) throws StepFailure {
    Optional<String> failure =
        confirmationKey == null ? Optional.empty() : confirmationKey.lastingFailure();
    if (failure.isPresent()
        && StepFailure.callHook(
                Step.CONSUME,
                Dependency.CONSUME_STORE,
                () -> calls.call(store -> store.find(reservation.key())))
            .isEmpty()) {
      throw StepFailure.couldNotCheck(Step.CONSUME, Dependency.CONFIRMATION_KEY, failure.get());
    }
  }

  /**
   * Signs the confirmation of a result that was stored without one. It names the attempt that was
   * carried out, not this repeat, so it is the one that the first response would have had.
   */
  private Completion confirmed(
      Completion stored, Reservation reservation, ConfirmationSigner repeat) {
    if (confirmationKey == null || stored.confirmation().isPresent()) {
      return stored;
    }
    try {
      return calls
          .call(store -> store.find(reservation.key()))
          .map(
              found ->
                  ConfirmationSigner.fromEvidence(confirmationKey, found.reservation().evidence()))
          .filter(repeat::isForSameRequest)
          .map(first -> first.confirm(stored))
          .orElse(stored);
    } catch (ConsumeStoreException e) {
      return stored; // The result matters more than its confirmation, which a later repeat can get.
    }
  }

  /**
   * Identifies a request, to tell a retry from a reuse. It covers the whole token, so an issuer
   * that repeats an id cannot cause one agent to get another's result.
   */
  private static String fingerprint(Call call, RequestContent content) {
    Request request = call.request();
    return Digests.ofTuple(
        call.permit().scoped.signed().token().jws().digest(),
        request.method(),
        // The signature does not tell an empty query from none.
        request.query().isEmpty() ? request.path() : request.target(),
        content.digest());
  }
}
