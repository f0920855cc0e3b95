package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.testvectors.internal.Case;
import dev.boundpermit.testvectors.internal.CaseFiles;
import dev.boundpermit.testvectors.internal.Lines;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "answer",
    description =
        "Reads cases from standard input, one a line, and writes each one's results as a line of JSON.")
final class AnswerCommand extends Subcommand {
  AnswerCommand(Terminal terminal) {
    super(terminal);
  }

  /** A bad case gets a line too, so that the answers stay in step with the questions. */
  @Override
  public Integer call() throws IOException {
    InputStream in = new BufferedInputStream(terminal.in());
    int exit = Exit.OK;
    int number = 0;
    for (byte[] line = Lines.next(in, CaseFiles.MAX_BYTES);
        line.length > 0;
        line = Lines.next(in, CaseFiles.MAX_BYTES)) {
      number++;
      Map<String, @Nullable Object> answer = new LinkedHashMap<>();
      try {
        String text = SavedFiles.text(line);
        if (text.isBlank()) {
          continue;
        }
        Map<String, @Nullable Object> question = StrictJson.object(text, JsonLimits.HIGHEST);
        answer.put("id", question.get("id"));
        answer.put("results", Case.of(question).results(MemoryConsumeStore.create()));
      } catch (FormatException e) {
        terminal.warn("the case on line " + number + " of standard input: " + e.getMessage());
        answer.put("error", e.getMessage());
        exit = Exit.WRONG_CALL;
      }
      terminal.json(answer);
    }
    return exit;
  }
}
