package dev.boundpermit.verifier.testing;

import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A real store, with a test's code run before each reservation and each look-up. */
public record InterceptedStore(
    ConsumeStore store, Consumer<Reservation> before, Runnable beforeFind) implements ConsumeStore {
  public InterceptedStore(ConsumeStore store, Consumer<Reservation> before) {
    this(store, before, () -> {});
  }

  @Override
  public ReserveResult reserve(Reservation reservation) {
    before.accept(reservation);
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
    beforeFind.run();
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
