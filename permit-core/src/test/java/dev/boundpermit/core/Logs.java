package dev.boundpermit.core;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Small signed logs, and folders for them. */
final class Logs {
  static final SigningKey KEY = SigningKey.generate();
  static final AuditVerifier VERIFIER = AuditVerifier.of(KEY.verificationKey());

  private Logs() {}

  static Map<String, Object> members(int number) {
    Map<String, Object> event = new HashMap<>();
    event.putAll(
        Map.of(
            "at",
            "2030-01-01T00:00:00.000Z",
            "requestId",
            "r-" + number,
            "hookPoint",
            "test",
            "ruleId",
            "cap",
            "ruleVersion",
            "1"));
    event.putAll(
        Map.of(
            "mode",
            "enforce",
            "verdict",
            "pass",
            "status",
            "ok",
            "score",
            0.25,
            "label",
            Map.of("x", "Zürich \u001b\u009b \"}\\")));
    return event;
  }

  static AuditEvent event(int number) {
    return AuditEvent.of(members(number));
  }

  @CanIgnoreReturnValue
  static Checkpoint append(Path log, int count) throws IOException {
    try (AuditFile file = AuditFile.open(log, KEY)) {
      file.submit(IntStream.range(0, count).mapToObj(Logs::event).toList()).join();
      return file.checkpoint();
    }
  }

  /** Returns a new file's name, for tests that have no temporary folder of JUnit's. */
  static Path newFile() throws IOException {
    return Files.createTempDirectory(Path.of("target"), "log").resolve("audit.jsonl");
  }

  static long brokenAt(AuditReport report) {
    return report.brokenAt().orElseThrow().seq();
  }

  static String why(AuditReport report) {
    return report.brokenAt().orElseThrow().reason();
  }
}
