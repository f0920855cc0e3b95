package dev.boundpermit.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Shows that the contract fails stores with the mistakes that people are likely to make. */
class FaultyStoresFailTheContractTest {
  @Test
  void aStoreThatForgetsWhatItPurgedFails() {
    assertThatThrownBy(onPlainMap()::aPurgeClosesEveryIdThatExpiresNoLater)
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void aStoreThatGetsAndThenPutsFails() {
    assertThatThrownBy(onPlainMap()::ofThreadsThatRaceOneReservesAndOneCompletes)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("Granted");
  }

  @Test
  void aStoreThatOverwritesAResultFails() {
    assertThatThrownBy(onPlainMap()::onlyAnOpenRecordIsCompleted)
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void aStoreThatDoesNotKnowItsAgeFails() {
    assertThatThrownBy(onPlainMap()::aPermitIssuedBeforeTheStoreWasCreatedIsNotGranted)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("MaybeLost");
  }

  private static DurableStoreContract onPlainMap() {
    return new DurableStoreContract() {
      @Override
      protected ConsumeStore newStore() {
        return new PlainMap();
      }
    };
  }

  private static final class PlainMap implements ConsumeStore {
    private final Map<String, ReserveResult> records = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> racing = new ConcurrentHashMap<>();

    @Override
    public ReserveResult reserve(Reservation reservation) {
      ReserveResult known = records.get(reservation.key());
      if (known != null) {
        return known;
      }
      awaitSecondCaller(reservation.key());
      records.put(reservation.key(), new ReserveResult.Open(reservation.fingerprint()));
      return new ReserveResult.Granted();
    }

    /** Makes the race certain. A caller that is alone goes on after the timeout. */
    private void awaitSecondCaller(String key) {
      CountDownLatch callers = racing.computeIfAbsent(key, unused -> new CountDownLatch(2));
      callers.countDown();
      try {
        var unusedWhetherOneCame = callers.await(50, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public boolean complete(String key, Completion completion) {
      return records.replace(key, new ReserveResult.Completed("1".repeat(64), completion)) != null;
    }

    @Override
    public boolean resolve(String key, Completion completion, Instant now) {
      return complete(key, completion);
    }

    @Override
    public Optional<StoredReservation> find(String key) {
      return Optional.empty();
    }

    @Override
    public List<StoredReservation> unsettled(String afterKey, int most) {
      return List.of();
    }

    @Override
    public long purge(Instant now) {
      long removed = records.size();
      records.clear();
      return removed;
    }
  }
}
