package dev.boundpermit.testkit;

import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;

class MemoryStoreContractTest extends ConsumeStoreContract {
  @Override
  protected ConsumeStore newStore() {
    return MemoryConsumeStore.create();
  }
}
