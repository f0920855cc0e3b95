package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.Signatures;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditFileTest {
  @TempDir Path folder;
  private Path log;

  @BeforeEach
  void name() {
    log = folder.resolve("audit.jsonl");
  }

  @Test
  void manyCallersMakeOneChainOfPrintableAscii() throws IOException {
    try (AuditFile file = AuditFile.open(log, Logs.KEY)) {
      IntStream.range(0, 600)
          .parallel()
          .mapToObj(i -> file.submit(List.of(Logs.event(i), Logs.event(i))))
          .toList()
          .forEach(CompletableFuture::join);
    }
    assertThat(Logs.VERIFIER.verify(log)).hasToString("the chain holds up to seq 1200");
    List<String> ids =
        Files.readAllLines(log).stream()
            .map(line -> Action.parse(line).string("requestId"))
            .toList();
    assertThat(IntStream.range(0, 600)).allMatch(i -> ids.get(2 * i).equals(ids.get(2 * i + 1)));
    assertThat(Files.readString(log)).matches("[ -~\n]*");
  }

  @Test
  void aDamagedLineInTheMiddleIsNeitherCutNorRead() throws IOException {
    Logs.append(log, 5);
    String damaged = Files.readString(log).replace("\"r-2\"", "garbage");
    Files.writeString(log, damaged);
    Logs.append(log, 1);
    assertThat(Files.readString(log)).startsWith(damaged).contains("\"seq\":6");
    assertThat(Logs.brokenAt(Logs.VERIFIER.verify(log))).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"at\":\n", "notes", "{}", "{}{\"at", "{\"at\":\n{\"at"})
  void anEndThatIsDamagedAndNotTornIsLeftAlone(String end) throws IOException {
    Logs.append(log, 2);
    String damaged = Files.readString(log) + end;
    Files.writeString(log, damaged);
    for (int tries = 0; tries < 2; tries++) {
      assertThatThrownBy(() -> Logs.append(log, 1)).hasMessageContaining("cannot be continued");
    }
    assertThat(Files.readString(log)).isEqualTo(damaged);
  }

  @Test
  void eachTornLineIsKept() throws IOException {
    Logs.append(log, 1);
    for (String torn : List.of("{\"at", "\0\0\0")) {
      Files.writeString(log, torn, StandardOpenOption.APPEND);
      assertThat(Logs.why(Logs.VERIFIER.verify(log))).contains("torn", "line 2");
      Logs.append(log, 0);
    }
    assertThat(folder.resolve("audit.jsonl.torn-2")).hasContent("{\"at");
    assertThat(folder.resolve("audit.jsonl.torn-2-2")).hasSize(3);
    assertThat(Logs.VERIFIER.verify(log).ok()).isTrue();
  }

  @Test
  void anotherKeyDoesNotContinueIt() throws IOException {
    Logs.append(log, 1);
    assertThatThrownBy(() -> AuditFile.open(log, SigningKey.generate()))
        .hasMessageContaining("not this key's");
  }

  @Test
  void aSecondWriterIsRefusedUnderAnyName() throws IOException {
    try (AuditFile file = AuditFile.open(log, Logs.KEY)) {
      Path link = Files.createSymbolicLink(folder.resolve("link"), log);
      for (Path name : List.of(log, link, folder.resolve("./audit.jsonl"))) {
        assertThatThrownBy(() -> AuditFile.open(name, Logs.KEY))
            .hasMessageContaining("another writer");
      }
      file.record(Logs.event(0));
    }
    assertThat(Logs.append(log, 1).count()).isEqualTo(2);
  }

  @Test
  void rolledFilesAreOneChain() throws IOException {
    List<Path> files = rolled();
    assertThat(files).hasSize(4).first().isEqualTo(folder.resolve("audit.jsonl.000000000000003"));
    List<Checkpoint> checkpoints = Checkpoint.load(folder.resolve("audit.jsonl.checkpoints"));
    assertThat(checkpoints).extracting(Checkpoint::count).containsExactly(0L, 3L, 6L, 9L, 10L);
    AuditVerifier verifier = Logs.VERIFIER.against(checkpoints);
    assertThat(verifier.verify(log).checkpointed()).isEqualTo(10);
    Files.delete(files.get(1));
    assertThat(Logs.brokenAt(verifier.verify(log))).isEqualTo(4);
    Files.delete(files.get(0));
    assertThat(Logs.brokenAt(verifier.verify(log))).isOne();
    assertThat(verifier.after(checkpoints.get(2)).verify(log))
        .hasToString("the chain holds up to seq 10");
    assertThat(Logs.brokenAt(verifier.after(checkpoints.get(1)).verify(log))).isEqualTo(4);
  }

  @Test
  void aCrashInTheMidstOfARolloverLosesNothing() throws IOException {
    var unused = rolled();
    Files.move(log, folder.resolve("audit.jsonl.000000000000010"));
    assertThat(Logs.VERIFIER.verify(log).count()).isEqualTo(10);
    Logs.append(log, 1);
    assertThat(Logs.VERIFIER.verify(log)).hasToString("the chain holds up to seq 11");
  }

  @Test
  void aCutTailShowsOnlyAgainstACheckpointEvenOnceItHasGrownAgain() throws IOException {
    AuditVerifier held =
        Logs.VERIFIER.against(List.of(Checkpoint.parse(Logs.append(log, 5).toJson())));
    Files.write(log, Files.readAllLines(log).subList(0, 3));
    assertThat(Logs.VERIFIER.verify(log).ok()).isTrue();
    assertThat(held.verify(log).toString()).startsWith("broken at seq 4: the log is cut short");
    Logs.append(log, 4);
    assertThat(held.verify(log).toString())
        .startsWith("broken at seq 5: a checkpoint has another head");
    assertThatThrownBy(() -> held.verify(log).checkpoint(Logs.KEY))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void anAlteredCheckpointHoldsNothing() throws IOException {
    Checkpoint altered =
        Checkpoint.parse(Logs.append(log, 2).toJson().replaceFirst("\"at\":\"20", "\"at\":\"19"));
    assertThat(Logs.why(Logs.VERIFIER.against(List.of(altered)).verify(log)))
        .contains("checkpoint's signature");
    assertThat(Logs.why(Logs.VERIFIER.after(altered).verify(log)))
        .contains("checkpoint's signature");
    assertThatThrownBy(() -> Checkpoint.load(log)).hasMessageContaining("line 1: not a checkpoint");
  }

  @Test
  void aLogThatGrowsGetsCheckpointsWhileItIsOpen() throws Exception {
    Path elsewhere = folder.resolve("elsewhere");
    try (AuditFile file =
        AuditFile.builder(log, Logs.KEY)
            .checkpointFile(elsewhere)
            .checkpointEvery(Duration.ofSeconds(1))
            .open()) {
      file.record(Logs.event(0));
      for (int i = 0; i < 600 && Files.readAllLines(elsewhere).size() < 2; i++) {
        Thread.sleep(50);
      }
      assertThat(Checkpoint.load(elsewhere)).extracting(Checkpoint::count).containsExactly(0L, 1L);
    }
  }

  @Test
  void aFileThatIsRotatedAwayTakesNoMoreRecords() throws IOException {
    try (AuditFile file = AuditFile.open(log, Logs.KEY)) {
      Files.move(log, folder.resolve("away"));
      assertThatThrownBy(() -> file.record(Logs.event(0))).hasMessageContaining("moved or changed");
      Files.move(folder.resolve("away"), log);
      Thread.currentThread().interrupt();
      file.record(Logs.event(1));
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(Logs.VERIFIER.verify(log).count()).isOne();
  }

  @Test
  void theQueueIsBoundedAndClosingDrainsIt() throws IOException {
    List<AuditEvent> hundred = Collections.nCopies(100, Logs.event(0));
    AuditFile file = AuditFile.open(log, Logs.KEY);
    assertThatThrownBy(() -> file.submit(Collections.nCopies(100_000, Logs.event(0))).join())
        .hasMessageContaining("queue is full");
    CompletableFuture<Void> queued = file.submit(hundred);
    file.close();
    file.close();
    assertThat(queued).isCompleted();
    assertThatThrownBy(() -> file.record(Logs.event(0))).hasMessageContaining("closed");
    assertThat(Logs.VERIFIER.verify(log).count()).isEqualTo(100);
  }

  @Test
  void aLogAsAnEditorSavesItVerifiesAndGoesOn() throws IOException {
    Logs.append(log, 3);
    Files.writeString(log, '\uFEFF' + Files.readString(log).replace("\n", "\r\n \r\n") + "\t");
    assertThat(Logs.VERIFIER.verify(log)).hasToString("the chain holds up to seq 3");
    Logs.append(log, 1);
    assertThat(Logs.VERIFIER.verify(log)).hasToString("the chain holds up to seq 4");
  }

  @Test
  void aLineWithNoEndIsRefusedAtItsLimit() throws IOException {
    Logs.append(log, 1);
    Files.writeString(log, "{" + "x".repeat(2 << 20), StandardOpenOption.APPEND);
    assertThat(Logs.VERIFIER.verify(log).toString()).contains("seq 2", "more than 1048576 bytes");
    assertThatThrownBy(() -> Logs.append(log, 1)).hasMessageContaining("more than 1048576 bytes");
  }

  @Test
  void anEventThatAnotherReaderWouldTripOverIsRefused() {
    Map.<String, Object>of(
            "seq",
            1,
            "mode",
            "on",
            "rescued",
            true,
            "n",
            1L << 53,
            "s",
            "\uD800",
            "big",
            "é".repeat(200_000))
        .forEach(
            (name, value) -> {
              Map<String, Object> members = Logs.members(0);
              members.put(name, value);
              assertThatThrownBy(() -> AuditEvent.of(members))
                  .as(name)
                  .isInstanceOf(IllegalArgumentException.class);
            });
  }

  @Test
  void railguardsLogVerifiesAndOneOfItsFormIsContinued() throws IOException {
    Path theirs = PublicData.recorded("railguard");
    assertThat(
            AuditVerifier.of(VerificationKey.load(theirs.resolve("audit.public.jwk")))
                .verify(theirs.resolve("audit.jsonl")))
        .hasToString("the chain holds up to seq 6");
    // We lack its private key. A record's hash does not cover sig, so only that is replaced.
    List<String> lines = new ArrayList<>();
    for (String line : Files.readAllLines(theirs.resolve("audit.jsonl"))) {
      Action record = Action.parse(line);
      lines.add(
          line.replace(
              record.string("sig"),
              Signatures.of(HexFormat.of().parseHex(record.string("hash")), Logs.KEY)));
    }
    Files.writeString(log, String.join("\n", lines));
    Logs.append(log, 2);
    assertThat(Logs.VERIFIER.verify(log)).hasToString("the chain holds up to seq 8");
  }

  private List<Path> rolled() throws IOException {
    try (AuditFile file = AuditFile.builder(log, Logs.KEY).rollOverAt(1200).open()) {
      for (int i = 0; i < 10; i++) {
        file.record(Logs.event(i));
      }
    }
    return LogFiles.after(log, 0);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNewLogIsPrivateAndEachPartKeepsTheModeThatItsOwnerChose() throws IOException {
    Logs.append(log, 1);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(log)))
        .isEqualTo("rw-------");
    Files.setPosixFilePermissions(log, PosixFilePermissions.fromString("rw-r-----"));
    try (AuditFile file = AuditFile.builder(log, Logs.KEY).rollOverAt(1200).open()) {
      for (int i = 0; i < 10; i++) {
        file.record(Logs.event(i));
      }
    }
    assertThat(LogFiles.after(log, 0))
        .hasSizeGreaterThan(2)
        .map(part -> PosixFilePermissions.toString(Files.getPosixFilePermissions(part)))
        .containsOnly("rw-r-----");
  }

  @Test
  void checkpointsAreNotAppendedToAnotherKindOfFile() throws IOException {
    Path key = Files.writeString(folder.resolve("key.jwk"), Logs.KEY.toPrivateJwk());
    for (Path wrong : List.of(key, Files.createDirectory(folder.resolve("folder")))) {
      assertThatThrownBy(() -> AuditFile.builder(log, Logs.KEY).checkpointFile(wrong).open())
          .hasMessageContaining("cannot write the log's checkpoints");
    }
    assertThat(key).hasContent(Logs.KEY.toPrivateJwk());
  }

  @Test
  void aTornCheckpointDoesNotSpoilTheOthers() throws IOException {
    Logs.append(log, 2);
    Path file = folder.resolve("audit.jsonl.checkpoints");
    String whole = Files.readString(file);
    Files.writeString(file, whole.substring(0, whole.length() - 40));
    Logs.append(log, 1);
    assertThat(Checkpoint.load(file)).extracting(Checkpoint::count).containsExactly(0L, 2L, 3L);
  }

  @Test
  void aLogThatLostItsEndSaysSoAndKeepsShowingIt() throws IOException {
    Logs.append(log, 3);
    Files.write(log, Files.readAllLines(log).subList(0, 1));
    List<String> said = new ArrayList<>();
    java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.boundpermit.audit");
    logger.setFilter(record -> !said.add(record.getMessage()));
    try {
      Logs.append(log, 1);
    } finally {
      logger.setFilter(null);
    }
    assertThat(said).singleElement().asString().contains("ends at seq 1", "of seq 3");
    assertThat(
            Logs.VERIFIER
                .against(Checkpoint.load(folder.resolve("audit.jsonl.checkpoints")))
                .verify(log)
                .ok())
        .isFalse();
  }
}
