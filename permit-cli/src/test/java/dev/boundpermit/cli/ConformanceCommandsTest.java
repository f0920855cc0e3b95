package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.testvectors.internal.CaseFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConformanceCommandsTest {
  private static final Path CASES = Path.of("../testvectors/cases");

  @TempDir Path folder;

  @Test
  void theBundledCasesPass() throws IOException {
    assertThat(Run.of("conformance", "run").result())
        .containsPattern(
            "(?s)^step +passed +failed\n1 form .*\n13 consume .*\nverified .*\nconfirmation ")
        .endsWith("\n" + CaseFiles.in(CASES).size() + " passed, 0 failed\n");
  }

  @Test
  void aWrongOrMissingExpectationFails() throws IOException {
    Files.writeString(
        folder.resolve("a.jsonl"),
        '\uFEFF'
            + line("V07")
            + "\r\n\r\n"
            + line("V01").replace("\"step\":7", "\"step\":8")
            + '\n'
            + line("valid").replace("expect", "other"));
    Run run = Run.of("conformance", "run", folder);
    assertThat(run.exit()).isOne();
    assertThat(run.out())
        .contains("FAILED V01: exchange 1", "refused at step 7", "has no expect")
        .endsWith("1 passed, 2 failed\n");
    assertThat(Run.of("conformance", "run", "--json", folder).json())
        .containsEntry("failed", BigInteger.TWO);
  }

  @Test
  void aFolderWithoutCasesOrABadCaseIsAWrongCall() throws IOException {
    Run.of("conformance", "run", folder).complains("no cases");
    Path file =
        Files.writeString(
            folder.resolve("a.json"), line("V23").replace("\"store\"", "\"weather\""));
    Run.of("conformance", "run", file).complains("a.json", "V23", "exchanges[0].world.weather");
    Run.of("conformance").complains("subcommand");
  }

  @Test
  void answerWritesALineForEachCase() throws IOException {
    String input =
        line("V07").replace("expect", "other")
            + "\r\n\n"
            + line("valid").replace("audience", "aud")
            + "\nnonsense\n"
            + line("consume-open-other");
    Run run = Run.withInput(input, "conformance", "answer");
    assertThat(run.out().lines())
        .satisfiesExactly(
            first ->
                assertThat(first)
                    .isEqualTo(
                        "{\"id\":\"V07\",\"results\":[{\"status\":\"verified\"},{\"status\":\"repeat\"}]}"),
            second ->
                assertThat(second)
                    .startsWith("{\"id\":\"valid\",\"error\":")
                    .contains("unknown setting"),
            third -> assertThat(third).startsWith("{\"error\":"),
            last ->
                assertThat(last)
                    .endsWith(
                        "{\"status\":\"refused\",\"step\":13,\"reason\":\"idempotency-conflict\",\"retryable\":false}]}"));
    assertThat(run.err()).contains("line 3 of", "line 4 of");
    assertThat(run.exit()).isEqualTo(2);
  }

  private static String line(String id) throws IOException {
    return Files.readString(CASES.resolve(id + ".json")).replace("\n", "");
  }
}
