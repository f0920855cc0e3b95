package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The real onedoor's {@code recipient.verify}, in a Python process that waits for its turns. */
final class Onedoor implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;

  Onedoor(String python, Traffic traffic, Path folder) throws IOException {
    List<Object> requests = new ArrayList<>();
    for (Traffic.Sent sent : traffic.requests.subList(0, 1024)) {
      String body = new String(sent.body(), UTF_8);
      // onedoor signs an absent query as the empty text.
      requests.add(
          Map.of(
              "body",
              body,
              "fields",
              traffic
                  .mintAndSign(Action.parse(body), sent.body(), traffic.signer.withEmptyQuery())
                  .fields()));
    }
    Path file = folder.resolve("requests.json");
    Files.writeString(file, JsonWriter.compact(requests));
    process =
        new ProcessBuilder(
                python,
                Path.of("testvectors", "onedoor", "speed.py").toString(),
                traffic.issuerKey.verificationKey().toJwk(),
                traffic.agentKey.verificationKey().toJwk(),
                file.toString(),
                String.valueOf(Traffic.NOW.getEpochSecond()))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(UTF_8);
  }

  /** Returns the interpreter that has onedoor, or says in the table that there is none. */
  static Optional<String> python() {
    Optional<String> python = Optional.ofNullable(System.getenv("ONEDOOR_PYTHON"));
    if (python.isEmpty()) {
      System.out.println("| against onedoor | | | **not run**: ONEDOOR_PYTHON is not set |");
    }
    return python;
  }

  void verify(int count) throws IOException {
    process.getOutputStream().write((count + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    if (!"verified".equals(answers.readLine())) {
      throw new IllegalStateException("onedoor did not verify a request");
    }
  }

  @Override
  public void close() {
    process.destroy();
  }
}
