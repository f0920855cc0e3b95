package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Stores the result of one verified request, once. If the result was written inside the
 * application's transaction, it signs nothing further until it knows whether that transaction
 * committed.
 */
final class Completer {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private static final Response RETRY_RESPONSE =
      ProblemJson.of(
              503,
              "Service Unavailable",
              Map.of("detail", "It may have been carried out. Send the same request again."))
          .withHeader("Retry-After", "1");

  private final TimedStoreCalls calls;
  private final Auditor auditor;
  private final LateResults lateResults;
  private final Reservation reservation;
  private final ConfirmationSigner signer;
  private final int maxBytes;
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable Completion inTransaction;
  private @Nullable Conclusion conclusion;

  Completer(
      TimedStoreCalls calls,
      Auditor auditor,
      LateResults lateResults,
      Reservation reservation,
      ConfirmationSigner signer,
      int maxBytes) {
    this.calls = calls;
    this.auditor = auditor;
    this.lateResults = lateResults;
    this.reservation = reservation;
    this.signer = signer;
    this.maxBytes = maxBytes;
  }

  Optional<Conclusion> conclusion() {
    lock.lock();
    try {
      return Optional.ofNullable(conclusion);
    } finally {
      lock.unlock();
    }
  }

  Conclusion conclude(Completion reported) {
    lock.lock();
    try {
      requireUnconcluded();
      conclusion =
          inTransaction == null
              ? store(signer.confirm(reported))
              : afterTransaction(inTransaction, reported);
      conclusion.storeFailure().ifPresent(this::log);
      auditor.completed(reservation, conclusion.whole, conclusion.storeFailure().isEmpty());
      return conclusion;
    } finally {
      lock.unlock();
    }
  }

  Conclusion concludeIn(Connection transaction, Completion reported) {
    lock.lock();
    try {
      requireUnconcluded();
      Completion whole = signer.confirm(reported);
      calls
          .store()
          .completeIn(transaction, reservation.key(), ConfirmedResponses.toStore(whole, maxBytes));
      inTransaction = whole;
      auditor.completedInTransaction(reservation, reported);
      return new Conclusion(whole, null);
    } finally {
      lock.unlock();
    }
  }

  private Conclusion store(Completion whole) {
    try {
      return new Conclusion(whole, complete(whole) ? null : noLongerOpen());
    } catch (ConsumeStoreException e) {
      lateResults.add(reservation, ConfirmedResponses.toStore(whole, maxBytes));
      return new Conclusion(whole, e);
    }
  }

  /**
   * Concludes a request whose result was written in the application's transaction. The record is
   * still open only if that transaction was rolled back.
   */
  private Conclusion afterTransaction(Completion prepared, Completion reported) {
    boolean succeeded = reported.outcome() == Outcome.EFFECTED;

    try {
      if (isStored(prepared)) {
        return new Conclusion(prepared, null);
      }
      Completion otherwise =
          signer.confirm(succeeded ? Completion.effectUnknown(reported.response()) : reported);
      if (complete(otherwise)) {
        return new Conclusion(otherwise, null);
      }
      return isStored(prepared)
          ? new Conclusion(prepared, null)
          : new Conclusion(otherwise, noLongerOpen());
    } catch (ConsumeStoreException e) {
      // Nothing is signed, because the transaction may have committed. A retry finds out.
      return new Conclusion(Completion.effectUnknown(RETRY_RESPONSE), e);
    }
  }

  /** Also matches a result without its body, which the store drops soon after a permit expires. */
  private boolean isStored(Completion whole) {
    Completion stored = ConfirmedResponses.toStore(whole, maxBytes);
    return calls
        .call(store -> store.find(reservation.key()))
        .flatMap(StoredReservation::completion)
        .filter(found -> found.equals(stored) || found.equals(stored.withoutBody()))
        .isPresent();
  }

  private boolean complete(Completion whole) {
    Completion stored = ConfirmedResponses.toStore(whole, maxBytes);
    return calls.mayPurge(reservation)
        ? calls.call(store -> isOwnRecord(store) && store.complete(reservation.key(), stored))
        : calls.complete(reservation.key(), stored);
  }

  /** A slow read's record is purged while it is open, and a later permit may then have its id. */
  private boolean isOwnRecord(ConsumeStore store) {
    return store
        .find(reservation.key())
        .filter(found -> found.reservation().attempt().equals(reservation.attempt()))
        .isPresent();
  }

  private void requireUnconcluded() {
    if (conclusion != null) {
      throw new IllegalStateException("the result of a request is given once");
    }
  }

  private static RuntimeException noLongerOpen() {
    return new ConsumeStoreException(
        "the record was no longer open; was it resolved too early, purged or lost?");
  }

  private void log(RuntimeException failure) {
    LOG.log(
        System.Logger.Level.ERROR,
        "the result of the permit "
            + quote(reservation.permitId())
            + " from "
            + quote(reservation.issuer())
            + " may not be stored: "
            + StepFailure.describe(failure));
  }
}
