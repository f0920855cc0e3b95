package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Instant;

/** Step 13: the permit's id is reserved. This is the only step that changes anything. */
final class ConsumeStep {
  private final ConsumeStore store;
  private final SizeLimits limits;

  ConsumeStep(ConsumeStore store, SizeLimits limits) {
    this.store = store;
    this.limits = limits;
  }

  Verdict reserve(Call call, ContentStep.Content content, long now) throws Stop {
    Permit permit = call.permit();
    Request request = call.request();
    // With the token in it, an issuer that repeats an id cannot hand one agent another's result.
    String fingerprint =
        Digests.ofTuple(
            permit.signed.token().jws().digest(),
            request.method(),
            // The signature does not tell an empty query from none.
            request.query().isEmpty() ? request.path() : request.target(),
            content.digest());
    Reservation reservation =
        Reservation.builder(permit.issuer(), permit.id())
            .fingerprint(fingerprint)
            .expiresAt(permit.expiresAt())
            .reservedAt(Instant.ofEpochSecond(now))
            .subject(permit.subject())
            .action(call.actionType(), call.action().digest())
            .build();
    ReserveResult result =
        Stop.unlessAnswered(
            Step.CONSUME, Dependency.CONSUME_STORE, () -> store.reserve(reservation));
    if (result instanceof ReserveResult.Granted) {
      return new Verified(call, store, reservation.key(), limits.storedResponseBytes);
    } else if (result instanceof ReserveResult.Purged) {
      return new Refused(
          Step.CONSUME,
          Reason.EXPIRED,
          "the store has purged permits as old as this; check this node's clock");
    } else if (result instanceof ReserveResult.Completed done
        && done.fingerprint().equals(fingerprint)) {
      return new Repeat(permit, done.completion());
    } else if (result instanceof ReserveResult.Open open
        && open.fingerprint().equals(fingerprint)) {
      return new Refused(
              Step.CONSUME,
              Reason.IDEMPOTENCY_CONFLICT,
              "this request was verified before, and is not completed")
          .asRetryable();
    }
    return new Refused(
        Step.CONSUME,
        Reason.IDEMPOTENCY_CONFLICT,
        "another request has used the id " + quote(permit.id()));
  }
}
