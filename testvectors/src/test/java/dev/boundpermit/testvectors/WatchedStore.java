package dev.boundpermit.testvectors;

import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Instant;
import java.util.function.Consumer;

/** A real store, with a test's code run before each reservation. */
record WatchedStore(ConsumeStore store, Consumer<Reservation> before) implements ConsumeStore {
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
  public long purge(Instant now) {
    return store.purge(now);
  }
}
