package dev.boundpermit.testkit;

import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

class SqliteStoreContractTest extends ClosingStoreContract {
  private JdbcConsumeStore store;

  @TempDir Path folder;

  @AfterEach
  void close() {
    store.close();
  }

  @Override
  protected ConsumeStore newStore() {
    store =
        JdbcConsumeStore.builder()
            .retention(Duration.ZERO)
            .timeout(Duration.ofMinutes(1))
            .sqlite(folder.resolve("permits.db"));
    return store;
  }
}
