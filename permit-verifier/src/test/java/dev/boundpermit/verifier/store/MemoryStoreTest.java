package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class MemoryStoreTest {
  @Test
  void whenFullItFailsItsHealthCheckUntilARecordIsDue() {
    MemoryConsumeStore store = MemoryConsumeStore.withCapacity(1);
    TestReservations.settle(store, "a");
    assertThatThrownBy(() -> store.checkWritable(TestReservations.NOW.plusSeconds(120)))
        .hasMessageContaining("full");
    store.checkWritable(TestReservations.NOW.plusSeconds(121));
    assertThat(store.find(TestReservations.of("a").key())).isEmpty();
  }

  @Test
  void whenFullItEvictsNothingAndFreesOnlyWhatIsDue() {
    MemoryConsumeStore store = MemoryConsumeStore.withCapacity(1);
    TestReservations.settle(store, "a");
    assertThatThrownBy(
            () -> store.reserve(TestReservations.at("b", TestReservations.NOW.plusSeconds(120))))
        .isInstanceOf(ConsumeStoreException.class)
        .hasMessageContaining("full");
    assertThat(store.reserve(TestReservations.of("a"))).isInstanceOf(ReserveResult.Completed.class);
    assertThat(store.reserve(TestReservations.at("b", TestReservations.NOW.plusSeconds(121))))
        .isEqualTo(TestReservations.GRANTED);
    assertThatIllegalArgumentException().isThrownBy(() -> MemoryConsumeStore.withCapacity(0));
  }
}
