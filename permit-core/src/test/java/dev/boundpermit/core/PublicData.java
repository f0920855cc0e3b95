package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Other people's test data, read in place from beside the checkout. */
final class PublicData {
  private PublicData() {}

  static Path folder(String name) {
    Path folder = Path.of("../../shared/public", name);
    assumeTrue(Files.isDirectory(folder), folder + " is missing");
    return folder;
  }

  static Path recorded(String name) {
    return folder("../interop/" + name);
  }

  static List<Path> jsonFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      List<Path> found = files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
      assertThat(found).isNotEmpty();
      return found;
    }
  }

  static Object json(Path file) throws IOException {
    return StrictJson.object("{\"v\":" + Files.readString(file) + "}", JsonLimits.HIGHEST).get("v");
  }

  static List<?> list(Object value) {
    return (List<?>) value;
  }

  static Map<?, ?> map(Object value) {
    return (Map<?, ?>) value;
  }
}
