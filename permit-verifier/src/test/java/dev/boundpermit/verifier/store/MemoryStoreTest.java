package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class MemoryStoreTest {
  @Test
  void whenFullItEvictsNothingAndFreesOnlyWhatIsDue() {
    MemoryConsumeStore store = MemoryConsumeStore.withCapacity(1);
    Claims.settle(store, "a");
    assertThatThrownBy(() -> store.reserve(Claims.at("b", Claims.NOW.plusSeconds(120))))
        .isInstanceOf(ConsumeStoreException.class)
        .hasMessageContaining("full");
    assertThat(store.reserve(Claims.of("a"))).isInstanceOf(ReserveResult.Completed.class);
    assertThat(store.reserve(Claims.at("b", Claims.NOW.plusSeconds(121))))
        .isEqualTo(Claims.GRANTED);
    assertThatIllegalArgumentException().isThrownBy(() -> MemoryConsumeStore.withCapacity(0));
  }
}
