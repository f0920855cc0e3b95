package dev.boundpermit.verifier.store;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record of a store. Immutable. */
public final class StoredReservation {
  private final Reservation reservation;
  private final @Nullable Completion completion;

  private StoredReservation(Reservation reservation, @Nullable Completion completion) {
    this.reservation = reservation;
    this.completion = completion;
  }

  /** Makes a record, which is open if it has no completion. */
  public static StoredReservation of(Reservation reservation, @Nullable Completion completion) {
    return new StoredReservation(requireNonNull(reservation, "reservation"), completion);
  }

  /** Returns what was reserved. */
  public Reservation reservation() {
    return reservation;
  }

  /** Returns the result; empty while the record is open. */
  public Optional<Completion> completion() {
    return Optional.ofNullable(completion);
  }

  /** Returns {@code open}, or the {@link Outcome#code}. */
  public String state() {
    return completion == null ? "open" : completion.outcome().code();
  }

  /** Tells whether the outcome is certain. */
  public boolean isSettled() {
    return completion != null && completion.isSettled();
  }

  /** Tells whether the record stays until an operator resolves it, unless it is completed first. */
  public boolean needsOperator() {
    return !isSettled() && !reservation.readOnly();
  }

  @Override
  public String toString() {
    return quote(reservation.permitId()) + " from " + quote(reservation.issuer()) + ": " + state();
  }
}
