package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With {@code -Dvectors.write}, rewrites the committed cases before it compares them. */
class GeneratorTest {
  private static final Path CASES = Path.of("cases");

  @Test
  void theCommittedCasesAreWhatTheSeedGives() throws IOException {
    Map<String, String> generated = Vectors.generate();
    if (Boolean.getBoolean("vectors.write")) {
      for (Path old : committed()) {
        Files.delete(old);
      }
      for (Map.Entry<String, String> file : generated.entrySet()) {
        Files.writeString(CASES.resolve(file.getKey()), file.getValue());
      }
    }
    assertThat(committed())
        .map(file -> file.getFileName().toString())
        .containsExactlyInAnyOrderElementsOf(generated.keySet());
    generated.forEach((name, text) -> assertThat(CASES.resolve(name)).hasContent(text));
  }

  private static List<Path> committed() throws IOException {
    try (Stream<Path> files = Files.list(CASES)) {
      return files.toList();
    }
  }
}
