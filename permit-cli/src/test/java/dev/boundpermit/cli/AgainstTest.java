package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.testvectors.internal.CaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

@DisabledOnOs(OS.WINDOWS)
@Tag("slow")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class AgainstTest {
  private static final String CASES = "../testvectors/cases/";
  private static final String ANSWER =
      "a() { printf '{\"id\":\"%s\",\"results\":[{\"status\":\"refused\",\"step\":%s,\"reason\":\"%s\",\"detail\":1}]}\\r\\n' $1 $2 $3; }; ";

  @TempDir Path folder;

  @Test
  void ourOwnAnswersPassEveryCase() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Run run =
        Run.of(
            "conformance",
            "run",
            "--timeout",
            60,
            "--against",
            "'%s' -XX:TieredStopAtLevel=1 -cp '%s' %s conformance answer"
                .formatted(java, System.getProperty("java.class.path"), Main.class.getName()));
    assertThat(run.result()).endsWith('\n' + (CaseFiles.bundled().size() + " passed, 0 failed\n"));
  }

  @Test
  void theCommandIsNotToldWhatIsExpectedAndMayReadAhead() throws IOException {
    Path seen = folder.resolve("seen");
    assertThat(
            grade(
                    "cat > '"
                        + seen
                        + "'; a V03 3 audience-mismatch; echo; a V05 4 expired; a V14 5 unknown-authorization-type")
                .result())
        .endsWith("3 passed, 0 failed\n");
    assertThat(seen).content().hasLineCount(3).doesNotContain("expect");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "echo bang >&2; exit 7 | ended with exit code 7, saying \"bang\"",
        "sleep 600 | no answer within 2 s",
        "echo refused | the answer \"refused\"",
        "a V99 4 expired | for the id \"V99\"",
        "a V05 3 expired | exchange 1 expects",
        "a V05 4 not-yet-valid | exchange 1 expects",
        "echo '{\"id\":\"V05\",\"results\":[]}' | must have 1 results",
        "cat /dev/zero | a line has more than"
      })
  void oneCaseThatGoesWrongFailsAlone(String conduct, String message) {
    Run run =
        grade(
            "while read -r line; do case $line in *'\"V03\"'*) a V03 3 audience-mismatch;; *'\"V05\"'*) "
                + conduct
                + ";; *) a V14 5 unknown-authorization-type;; esac; done");
    assertThat(run.out())
        .startsWith("FAILED V05: ")
        .contains(message)
        .containsPattern("4 lifetime +0 +1\n")
        .endsWith("2 passed, 1 failed\n");
    assertThat(run.exit()).isOne();
  }

  @Test
  void aCommandThatNeverAnswersIsGivenUp() throws IOException {
    assertThat(Run.of("conformance", "run", "--timeout", 1, "--against", "sleep 600").out())
        .contains("not asked")
        .endsWith("\n0 passed, " + CaseFiles.bundled().size() + " failed\n");
  }

  @Test
  void theXmlHasEveryCaseAndKeepsTextAsText() throws Exception {
    Path file = folder.resolve("grades.xml");
    assertThat(
            grade("a V03 3 audience-mismatch; a V05 4 '<b>&\\u001b\\uffff'", "--junit", file)
                .exit())
        .isOne();
    Document xml =
        DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(file.toFile());
    assertThat(
            Stream.of("testsuite", "testcase", "failure", "b")
                .map(name -> xml.getElementsByTagName(name).getLength()))
        .containsExactly(3, 3, 2, 0);
    assertThat(xml.getDocumentElement().getAttribute("failures")).isEqualTo("2");
  }

  @Test
  void aMarkSelectsItsCases() {
    assertThat(
            Run.of(
                    "conformance",
                    "run",
                    "--rules",
                    "ours",
                    CASES + "V03.json",
                    CASES + "V05.json",
                    CASES + "V17.json")
                .result())
        .endsWith("1 passed, 0 failed\n");
    Run.of("conformance", "run", "--rules", "theirs").complains("reference and ours");
  }

  private static Run grade(String script, Object... more) {
    return CommandFixture.run(
        more,
        "conformance",
        "run",
        "--timeout",
        2,
        "--against",
        ANSWER + script,
        CASES + "V03.json",
        CASES + "V05.json",
        CASES + "V14.json");
  }
}
