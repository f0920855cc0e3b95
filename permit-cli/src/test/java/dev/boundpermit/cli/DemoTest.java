package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void theStoryHolds() {
    assertThat(Run.of("demo").result())
        .contains(
            "budget_exhausted",
            "verified: 10 rows",
            "40 of 100 EUR spent",
            "\"step\":7",
            "\"step\":8",
            "\"step\":9",
            "t-2")
        .doesNotContain("FAILED");
  }

  @Test
  void anApiThatAnswersOtherwiseFailsIt(@TempDir Path folder) throws Exception {
    PrintStream discarded = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
    try (DemoApi otherApi = new DemoScenario(folder).api()) {
      List<DemoScenario.DemoStep> steps = new DemoScenario(folder).run(otherApi);
      assertThat(steps)
          .filteredOn(DemoScenario.DemoStep::ok)
          .noneMatch(step -> step.result().matches("\\d{3} .*|.* spent|.* records"));
      assertThat(
              new DemoCommand(
                      new Terminal(
                          InputStream.nullInputStream(), discarded, discarded, () -> false))
                  .report(otherApi.url(), steps))
          .isOne();
    }
  }
}
