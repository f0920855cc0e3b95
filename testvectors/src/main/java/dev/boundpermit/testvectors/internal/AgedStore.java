package dev.boundpermit.testvectors.internal;

import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Gives a case's new store the past that the case describes.
 *
 * @param wholeSince the first second from which every use of a permit has left a record
 */
record AgedStore(ConsumeStore store, Instant wholeSince) implements ConsumeStore {
  @Override
  public ReserveResult reserveToClose(Reservation reservation) {
    if (reservation.issuedAt().orElseThrow().minus(reservation.clockSkew()).isBefore(wholeSince)) {
      return new ReserveResult.MaybeLost("the case says that the store may lack such records");
    }
    // A memory store knows nothing of its past, but a case has no requests but its own.
    return store instanceof MemoryConsumeStore
        ? store.reserve(reservation)
        : store.reserveToClose(reservation);
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    return store.reserve(reservation);
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return store.complete(key, completion);
  }

  @Override
  public boolean resolve(String key, Completion completion, Instant now) {
    return store.resolve(key, completion, now);
  }

  @Override
  public Optional<StoredReservation> find(String key) {
    return store.find(key);
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    return store.unsettled(afterKey, most);
  }

  @Override
  public long purge(Instant now) {
    return store.purge(now);
  }
}
