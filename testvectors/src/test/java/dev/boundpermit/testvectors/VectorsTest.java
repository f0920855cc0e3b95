package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.boundpermit.testvectors.internal.Case;
import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VectorsTest {
  @TestFactory
  Stream<DynamicTest> everyCaseHoldsInMemory() throws IOException {
    return inMemory(CaseFiles.in(Path.of("cases")));
  }

  @Test
  @Tag("slow")
  void everyCaseHoldsInSqlite(@TempDir Path folder) throws IOException {
    for (Case vector : CaseFiles.in(Path.of("cases"))) {
      try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(folder.resolve(vector.id()))) {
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
        .allSatisfy(
            recorded ->
                assertThat(recorded.failure(MemoryConsumeStore.create()))
                    .as(recorded.id())
                    .isEmpty());
  }

  private static Stream<DynamicTest> inMemory(List<Case> cases) {
    return cases.stream()
        .map(
            vector ->
                dynamicTest(
                    vector.id(),
                    () ->
                        assertThat(vector.failure(MemoryConsumeStore.create()))
                            .as(vector.id())
                            .isEmpty()));
  }
}
