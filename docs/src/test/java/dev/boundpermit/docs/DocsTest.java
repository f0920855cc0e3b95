package dev.boundpermit.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@DisabledOnOs(OS.WINDOWS)
class DocsTest {
  private static final String TUTORIAL = "docs/tutorial.md";

  @TempDir static Path afterReadme;

  @BeforeAll
  static void theReadmeWorks() throws Exception {
    new Scratch(afterReadme).follow(Page.read("README.md"));
  }

  static List<String> pages() throws IOException {
    return Page.names();
  }

  static Stream<String> laterPages() throws IOException {
    return pages().stream().filter(name -> !name.equals("README.md") && !name.equals(TUTORIAL));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void theTutorialWorksInAnEmptyFolder(@TempDir Path folder) throws Exception {
    new Scratch(folder).followInOneShell(Page.read(TUTORIAL));
  }

  @ParameterizedTest
  @MethodSource("laterPages")
  @Execution(ExecutionMode.CONCURRENT)
  @EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
  void theExamplesWork(String name, @TempDir Path folder) throws Exception {
    try (Stream<Path> files = Files.list(afterReadme)) {
      for (Path file : files.filter(file -> !file.toString().contains("permits.db")).toList()) {
        Files.copy(file, folder.resolve(file.getFileName()));
      }
    }
    new Scratch(folder).follow(Page.read(name));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theLinksLeadSomewhere(String name) throws IOException {
    for (String link : Page.read(name).links()) {
      String[] parts = link.split("#", 2);
      Path page = Page.ROOT.resolve(name);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).exists();
      if (parts.length == 2) {
        assertThat(Page.read(target.toString()).anchors()).as(link).contains(parts[1]);
      }
    }
  }
}
