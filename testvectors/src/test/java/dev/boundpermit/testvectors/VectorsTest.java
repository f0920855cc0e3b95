package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.testvectors.internal.Case;
import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VectorsTest {
  /** One test, not one for each case: PIT would read all the cases again for each. */
  @Test
  void everyCaseHoldsInMemory() throws IOException {
    assertThat(CaseFiles.in(Path.of("cases"))).isNotEmpty().allSatisfy(VectorsTest::holdsInMemory);
  }

  @Test
  @Tag("slow")
  void everyCaseHoldsInSqlite(@TempDir Path folder) throws IOException {
    // The store must be older than the permits that the cases close.
    for (Case vector : CaseFiles.in(Path.of("cases"))) {
      try (JdbcConsumeStore store =
          JdbcConsumeStore.builder()
              .clock(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC))
              .sqlite(folder.resolve(vector.id()))) {
        assertThat(vector.failure(store)).as(vector.id()).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"clients.jsonl,4", "onedoor/requests.jsonl,16", "onedoor/differences.jsonl,12"})
  void whatOtherImplementationsWroteHolds(String name, int count) throws IOException {
    Path file = Path.of("../../shared/interop", name);
    assumeTrue(Files.exists(file), file + " is missing");
    assertThat(CaseFiles.in(file))
        .hasSizeGreaterThanOrEqualTo(count)
        .allSatisfy(VectorsTest::holdsInMemory);
  }

  private static void holdsInMemory(Case vector) {
    assertThat(vector.failure(MemoryConsumeStore.create())).as(vector.id()).isEmpty();
  }
}
