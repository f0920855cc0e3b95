package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.verifier.internal.audit.AuditEvents;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets an operator find the records in a store whose outcome is unknown, and resolve each as
 * carried out or not. Immutable. Each call throws what the store throws.
 */
public final class Reservations {
  private static final int PAGE = 500;

  private final ConsumeStore store;
  private final @Nullable ConfirmationKey key;

  private final List<AuditSink> sinks;

  private Reservations(ConsumeStore store, @Nullable ConfirmationKey key, List<AuditSink> sinks) {
    this.sinks = sinks;
    this.store = requireNonNull(store, "store");
    this.key = key;
  }

  /** Returns the view of this store. */
  public static Reservations in(ConsumeStore store) {
    return new Reservations(store, null, List.of());
  }

  /**
   * Returns a view that signs a confirmation when it resolves a record whose verifier had a key. If
   * the signer fails, the call throws a {@code SigningException}, and the record stays as it was.
   */
  public Reservations withConfirmationKey(Signer key) {
    return new Reservations(store, new ConfirmationKey(key), sinks);
  }

  /**
   * Returns a view that also logs each resolution here. If that fails, the call throws {@code
   * UncheckedIOException}, and the record is settled all the same.
   */
  public Reservations withAudit(AuditSink sink) {
    return new Reservations(
        store,
        key,
        Stream.concat(sinks.stream(), Stream.of(requireNonNull(sink, "sink"))).toList());
  }

  /**
   * Returns the records that have no result yet or whose effect is unknown, in no useful order.
   * They are read from the store as the stream is consumed. A request that is being carried out at
   * this moment is among them. Records of read-only types are not.
   */
  public Stream<StoredReservation> unsettled() {
    return Stream.iterate(
            store.unsettled("", PAGE),
            page -> !page.isEmpty(),
            page -> store.unsettled(page.get(page.size() - 1).reservation().key(), PAGE))
        .flatMap(List::stream);
  }

  /**
   * Returns the record of a permit, whatever its outcome; empty if it was never used, or purged.
   */
  public Optional<StoredReservation> find(String issuer, String permitId) {
    return store.find(Digests.ofTuple(issuer, permitId));
  }

  /**
   * Settles a record as carried out. A repeat gets 200, with the outcome as JSON.
   *
   * @return the record as it now is
   * @throws IllegalStateException if it is already settled, read-only, or that of a close
   */
  @CanIgnoreReturnValue
  public StoredReservation resolveAsEffected(StoredReservation record, String actionId) {
    if (record.reservation().isClose()) {
      throw new IllegalStateException("the record is that of a close, for which no action runs");
    }
    Response response =
        Response.json(
            200,
            JsonWriter.compact(
                new TreeMap<>(Map.of("outcome", Outcome.EFFECTED.code(), "action_id", actionId))));
    return resolve(record.reservation(), Completion.effected(actionId, response));
  }

  /**
   * Settles a record as not carried out. <b>Be sure that no process is still working on it</b>: the
   * agent may now get a new permit for the same payment. This one stays used.
   *
   * @return the record as it now is
   * @throws IllegalStateException if it is already settled, or read-only
   */
  @CanIgnoreReturnValue
  public StoredReservation resolveAsNothingDone(StoredReservation record) {
    return resolve(record.reservation(), Completion.nothingDone(ProblemResponses.nothingDone()));
  }

  private StoredReservation resolve(Reservation reservation, Completion result) {
    Completion confirmed =
        ConfirmationSigner.fromEvidence(key, reservation.evidence()).confirmOrThrow(result);
    if (!store.resolve(reservation.key(), confirmed, Instant.now())) {
      throw new IllegalStateException(
          reservation.readOnly()
              ? "the record is of a read-only type, so there is nothing to resolve"
              : "the record is already settled, and that is final");
    }
    try {
      for (AuditSink sink : sinks) {
        sink.record(
            AuditEvents.ofCompletion(Instant.now(), "resolve", reservation, confirmed, "yes"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "the record is settled, but that was not logged: " + e.getMessage(), e);
    }
    return StoredReservation.of(reservation, confirmed);
  }
}
