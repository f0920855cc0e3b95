package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecisionRefCommandTest {
  /** As Python writes it: names by code point, and escapes in lower case. */
  private static final String ROW =
      "{\"decision\":\"denied\",\"detail\":\"\\u00e9\\u007f\\u001f\\n\\\\uABCD/\",\"request_id\":\"r\",\"\\uffff\":1,\"\\ud83d\\ude00\":null}";

  private static final String REFERENCE =
      "{\"format\":\"onedoor-decision-ref/1\",\"request_id\":\"r\",\"decision_digest\":\"sha256:"
          + sha256(ROW)
          + "\",\"verdict\":\"deny\",\"issuer\":\"i\"}";
  private static final String OTHER_ROW = "{\"request_id\":\"r\",\"decision\":\"proposed\"}\n";

  @TempDir Path folder;

  @Test
  void onedoorsReferencesGetOnedoorsAnswers() throws IOException {
    Path recorded = Path.of("../../shared/interop/onedoor");
    assumeTrue(Files.isDirectory(recorded), recorded + " is missing");
    assertThat(Files.readAllLines(recorded.resolve("refs.jsonl")))
        .isNotEmpty()
        .allSatisfy(
            line -> {
              Action expected = Action.parse(line);
              assertThat(
                      check(
                              JsonWriter.compact(expected.members().get("ref")),
                              recorded.resolve("export.jsonl"))
                          .exit())
                  .isEqualTo(expected.decimal("exit").intValue());
            });
  }

  @Test
  void theRowIsFoundAmongOthersOfItsIdHoweverItIsSpelled() throws IOException {
    String respelled = ROW.replace("\\u00e9", "é").replace("{", "{\"decide_principal\": null, ");
    assertThat(
            check(
                    '\uFEFF' + REFERENCE,
                    export('\uFEFF' + OTHER_ROW + "\r\n" + respelled + "\r\n" + OTHER_ROW))
                .result())
        .contains("matches: the row on line 3", "no .sha256 file");
  }

  @Test
  void eachAnswerHasItsCode() throws IOException {
    Path export = export(ROW);
    assertThat(
            Stream.of(
                    REFERENCE.replace("deny", "permit"),
                    REFERENCE.replace("\"r\"", "\"s\""),
                    REFERENCE.replace("/1", "/2"),
                    "[]",
                    "{",
                    "")
                .map(reference -> check(reference, export).exit()))
        .containsExactly(1, 2, 3, 3, 64, 64);
    assertThat(
            List.of(
                check(REFERENCE, folder.resolve("none")),
                check(REFERENCE, folder),
                Run.of("decision-ref", "check"),
                Run.of("decision-ref")))
        .extracting(Run::exit)
        .containsOnly(64);
  }

  @Test
  void aDamagedExportIsNeverSaidToLackTheRow() throws IOException {
    assertThat(check(REFERENCE, export(ROW + "\n{\"id\":")).exit()).isEqualTo(4);
    assertThat(check("{}", export("[]")).exit()).isEqualTo(4);
    Files.writeString(
        folder.resolve("export.jsonl.sha256"), sha256(ROW + '\n') + " *renamed.jsonl\r\n");
    assertThat(check(REFERENCE, export(ROW + '\n')).result()).hasLineCount(1);
    assertThat(check(REFERENCE, export("")).out())
        .startsWith("export damaged")
        .doesNotContain("CRLF");
    assertThat(check(REFERENCE, export(ROW + "\r\n")).out()).contains("export damaged", "CRLF");
    Files.writeString(folder.resolve("export.jsonl.sha256"), "");
    assertThat(check(REFERENCE, export("")).exit()).isEqualTo(4);
  }

  private Path export(String text) throws IOException {
    return Files.writeString(folder.resolve("export.jsonl"), text);
  }

  private static Run check(String reference, Path export) {
    return Run.withInput(reference, "decision-ref", "check", "--export", export, "--ref", "-");
  }

  private static String sha256(String text) {
    return HexFormat.of().formatHex(Digests.sha256(text.getBytes(UTF_8)));
  }
}
