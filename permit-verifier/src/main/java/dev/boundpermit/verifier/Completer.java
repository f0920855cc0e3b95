package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Completes one reservation, once, and never confirms what a transaction may contradict. */
final class Completer {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private static final Response ASK_AGAIN =
      ProblemJson.of(
              503,
              "Service Unavailable",
              Map.of("detail", "It may have been carried out. Send the same request again."))
          .withHeader("Retry-After", "1");

  private final TimedStoreCalls calls;
  private final Auditor auditor;
  private final Reservation reservation;
  private final ConfirmationSigner signer;
  private final int maxBytes;
  private final ReentrantLock lock = new ReentrantLock();
  private @Nullable Completion inTransaction;
  private @Nullable Conclusion conclusion;

  Completer(
      TimedStoreCalls calls,
      Auditor auditor,
      Reservation reservation,
      ConfirmationSigner signer,
      int maxBytes) {
    this.calls = calls;
    this.auditor = auditor;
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

  Conclusion conclude(Completion said) {
    lock.lock();
    try {
      requireUnconcluded();
      conclusion = inTransaction == null ? store(signer.confirm(said)) : after(inTransaction, said);
      conclusion.storeFailure().ifPresent(this::log);
      auditor.completed(reservation, conclusion.whole, conclusion.storeFailure().isEmpty());
      return conclusion;
    } finally {
      lock.unlock();
    }
  }

  Conclusion concludeIn(Connection transaction, Completion said) {
    lock.lock();
    try {
      requireUnconcluded();
      Completion whole = signer.confirm(said);
      calls
          .store()
          .completeIn(transaction, reservation.key(), ConfirmedResponses.toStore(whole, maxBytes));
      inTransaction = whole;
      auditor.completedInTransaction(reservation, said);
      return new Conclusion(whole, null);
    } finally {
      lock.unlock();
    }
  }

  private Conclusion store(Completion whole) {
    try {
      return new Conclusion(whole, complete(whole) ? null : resolvedFirst());
    } catch (ConsumeStoreException e) {
      return new Conclusion(whole, e);
    }
  }

  /** The record is still open exactly if the application's transaction was rolled back. */
  private Conclusion after(Completion prepared, Completion said) {
    boolean succeeded = said.outcome() == Outcome.EFFECTED;

    try {
      if (isStored(prepared)) {
        return new Conclusion(prepared, null);
      }
      Completion otherwise =
          signer.confirm(succeeded ? Completion.effectUnknown(said.response()) : said);
      if (complete(otherwise)) {
        return new Conclusion(otherwise, null);
      }
      return isStored(prepared)
          ? new Conclusion(prepared, null)
          : new Conclusion(otherwise, resolvedFirst());
    } catch (ConsumeStoreException e) {
      // Nothing is signed, since a retry will get whatever did commit.
      return new Conclusion(Completion.effectUnknown(ASK_AGAIN), e);
    }
  }

  /** The store drops the body of a result whose permit has long expired, as this one's may have. */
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
    return calls.call(store -> store.complete(reservation.key(), stored));
  }

  private void requireUnconcluded() {
    if (conclusion != null) {
      throw new IllegalStateException("the result of a request is given once");
    }
  }

  private static RuntimeException resolvedFirst() {
    return new ConsumeStoreException(
        "the record was no longer open; was it resolved too early, or lost?");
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
