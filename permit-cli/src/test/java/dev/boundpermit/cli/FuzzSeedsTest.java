package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the fuzzer's seeds, and each input with which it has found a fault. */
class FuzzSeedsTest {
  @ParameterizedTest
  @EnumSource
  void everySeedHoldsAndSomeGetThroughTheParser(Fuzzed target) throws IOException {
    List<Boolean> taken = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(Path.of("src/test/fuzz", target.name().toLowerCase(Locale.ROOT)))) {
      for (Path file : files.toList()) {
        taken.add(target.takes(Files.readAllBytes(file)));
      }
    }
    assertThat(taken).contains(true);
  }
}
