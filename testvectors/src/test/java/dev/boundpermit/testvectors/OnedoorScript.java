package dev.boundpermit.testvectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.signedrequests.Encodings;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A script of the onedoor folder, running under the Python that ONEDOOR_PYTHON names. */
final class OnedoorScript implements AutoCloseable {
  private static final String PYTHON = System.getenv("ONEDOOR_PYTHON");

  private final Process process;

  OnedoorScript(String... scriptAndArguments) throws IOException {
    assumeTrue(PYTHON != null, "ONEDOOR_PYTHON does not name a Python that has onedoor");
    List<String> command = new ArrayList<>(List.of(PYTHON, "-B"));
    command.addAll(List.of(scriptAndArguments));
    process =
        new ProcessBuilder(command)
            .directory(new File("onedoor"))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  Map<String, Object> read() throws IOException {
    String line = process.inputReader(UTF_8).readLine();
    assertThat(line).as("the script's answer").isNotNull();
    return StrictJson.object(line, JsonLimits.DEFAULT);
  }

  Map<String, Object> ask(String line) throws IOException {
    process.getOutputStream().write(Encodings.utf8(line + '\n'));
    process.getOutputStream().flush();
    return read();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
