package dev.boundpermit.core;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.audit.KeyChange;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An audit log that goes on under another key. */
class KeyChangeTest {
  private final SigningKey first = Logs.KEY;
  private final SigningKey second = SigningKey.generate();
  private final SigningKey third = SigningKey.generate();
  @TempDir Path folder;
  private Path log;

  @BeforeEach
  void writeTwoRecords() throws IOException {
    log = folder.resolve("audit.jsonl");
    Logs.append(log, 2);
  }

  @Test
  void theFirstKeyAloneVerifiesEveryEndorsedChangeAndCheckpoint() throws IOException {
    AuditFile.builder(log, second).changeKeyFrom(first);
    write(AuditFile.builder(log, second));
    AuditFile.builder(log, third).changeKeyFrom(second);
    write(AuditFile.builder(log, third));
    AuditReport report = verifier(first).against(checkpoints()).verify(log);
    assertThat(report).hasToString("the chain holds up to seq 6");
    assertThat(report.checkpointed()).isEqualTo(6);
    assertThat(report.keyChanges()).extracting(KeyChange::seq).containsExactly(3L, 5L);
    assertThat(report.keyChanges()).allMatch(KeyChange::isEndorsed);
    assertThat(verifier(first, third).verify(log).ok()).isTrue();
    assertThat(Logs.why(verifier(first, third, second).verify(log))).contains("oldest first");
    assertThat(Logs.brokenAt(verifier(second).verify(log))).isOne();
  }

  @Test
  void theChangeIsWrittenOnceAndThePreviousKeyOpensTheLogNoMore() throws IOException {
    AuditFile.builder(log, second).changeKeyFrom(first);
    AuditFile.builder(log, second).changeKeyFrom(first);
    AuditFile.open(log, second).close();
    assertThat(verifier(first).verify(log).count()).isEqualTo(3);
    assertThatThrownBy(() -> AuditFile.open(log, first))
        .hasMessageContaining("permit audit rotate");
  }

  @Test
  void aWrongPreviousKeyChangesNothing() throws IOException {
    String before = Files.readString(log);
    assertThatThrownBy(() -> AuditFile.builder(log, second).changeKeyFrom(third))
        .hasMessageContaining("not this key's");
    assertThatThrownBy(
            () -> AuditFile.builder(log, second).changeKeyFromLost(third.verificationKey()))
        .hasMessageContaining("not this key's");
    assertThatThrownBy(() -> AuditFile.builder(log, first).changeKeyFrom(first))
        .hasMessageContaining("the same");
    assertThat(log).hasContent(before);
  }

  @Test
  void aChangeFromALostKeyHoldsOnlyForAnAuditorWhoWasGivenTheNewKey() throws IOException {
    AuditFile.builder(log, second).changeKeyFromLost(first.verificationKey());
    write(AuditFile.builder(log, second));
    AuditReport unconfirmed = verifier(first).against(checkpoints()).verify(log);
    assertThat(Logs.brokenAt(unconfirmed)).isEqualTo(3);
    assertThat(Logs.why(unconfirmed)).contains("was lost", second.verificationKey().thumbprint());
    assertThat(unconfirmed.keyChanges()).isEmpty();
    AuditReport report = verifier(first, second).against(checkpoints()).verify(log);
    assertThat(report).hasToString("the chain holds up to seq 4");
    assertThat(report.keyChanges()).singleElement().matches(change -> !change.isEndorsed());
  }

  @Test
  void aRetiredKeyCanNeitherAppendNorTakeTheLogBackNorWriteItAnew() throws IOException {
    String underFirst = Files.readString(log);
    AuditFile.builder(log, second).changeKeyFrom(first);
    Checkpoint end = write(AuditFile.builder(log, second));
    String whole = Files.readString(log);

    Files.writeString(log, whole + line(Logs.members(9), end, first));
    assertThat(Logs.brokenAt(verifier(first, second).verify(log))).isEqualTo(5);

    Files.writeString(log, whole);
    AuditFile.builder(log, first).changeKeyFromLost(second.verificationKey());
    write(AuditFile.builder(log, first));
    assertThat(Logs.brokenAt(verifier(first, second).verify(log))).isEqualTo(5);

    Files.writeString(log, underFirst);
    Logs.append(log, 5);
    assertThat(Logs.why(verifier(first, second).verify(log)))
        .contains("does not change to the key");
    assertThatThrownBy(() -> AuditFile.open(log, second)).hasMessageContaining("not this key's");
  }

  @Test
  void anEndorsementHoldsOnlyForItsOwnKeyAndPlace() throws IOException {
    Checkpoint before = Logs.append(log, 0);
    String start = Files.readString(log);
    AuditFile.builder(log, second).changeKeyFrom(first);
    Map<String, Object> change =
        new HashMap<>(StrictJson.object(Files.readAllLines(log).get(2), JsonLimits.DEFAULT));
    List.of("seq", "prevHash", "hash", "sig").forEach(change::remove);
    Files.writeString(log, start + line(change, before, second));
    assertThat(verifier(first).verify(log).ok()).isTrue();

    Files.writeString(log, start + line(change, before, third));
    assertThat(Logs.why(verifier(first).verify(log))).contains("signature is not this key's");

    Files.writeString(log, start);
    Checkpoint later = Logs.append(log, 1);
    Files.writeString(log, Files.readString(log) + line(change, later, second));
    assertThat(Logs.why(verifier(first).verify(log))).contains("does not come from");

    change.put("key", StrictJson.object(third.verificationKey().toJwk(), JsonLimits.DEFAULT));
    Files.writeString(log, start + line(change, before, third));
    assertThat(Logs.why(verifier(first).verify(log))).contains("does not come from");
    assertThatThrownBy(() -> AuditEvent.of(change)).hasMessageContaining("key change");
  }

  @Test
  void aCheckpointByAKeyThatTheLogNeverHadIsRefused() throws IOException {
    AuditFile.builder(log, second).changeKeyFrom(first);
    write(AuditFile.builder(log, second));
    Checkpoint foreign = verifier(first).verify(log).checkpoint(third);
    AuditReport report = verifier(first).against(List.of(foreign)).verify(log);
    assertThat(Logs.why(report)).contains("checkpoint's signature");
    assertThat(report.checkpointed()).isZero();
  }

  @Test
  void anEventThatOnlyMentionsTheFormatIsAnOrdinaryOne() throws IOException {
    Map<String, Object> members = Logs.members(3);
    members.put("subject", "\"format\":\"boundpermit-key-change/1\"");
    try (AuditFile file = AuditFile.open(log, first)) {
      file.record(AuditEvent.of(members));
    }
    assertThat(verifier(first).verify(log)).hasToString("the chain holds up to seq 3");
  }

  @Test
  void archivedPartsNeedOnlyTheKeysFromTheirEndOn() throws IOException {
    Checkpoint underFirst = Logs.append(log, 2);
    Files.move(log, LogFiles.rolledAt(log, 4));
    AuditFile.builder(log, second).changeKeyFrom(first);
    write(AuditFile.builder(log, second));
    Checkpoint underSecond = write(AuditFile.builder(log, second));
    Files.move(log, LogFiles.rolledAt(log, 7));
    write(AuditFile.builder(log, second));
    assertThat(verifier(first).against(checkpoints()).after(underFirst).verify(log))
        .hasToString("the chain holds up to seq 8");
    assertThat(verifier(second).against(checkpoints()).after(underSecond).verify(log))
        .hasToString("the chain holds up to seq 8");
  }

  @Test
  void aLogOfTheFirstReleaseGoesOnUnderANewKeyWithItsBytesUnchanged() throws IOException {
    Path sample = Path.of("src/test/resources/audit-1");
    Files.copy(sample.resolve("audit.jsonl"), log, REPLACE_EXISTING);
    Files.copy(
        sample.resolve("audit.jsonl.checkpoints"),
        folder.resolve("audit.jsonl.checkpoints"),
        REPLACE_EXISTING);
    // The sample's key is made from 32 bytes of 1.
    byte[] seed = new byte[32];
    Arrays.fill(seed, (byte) 1);
    SigningKey old =
        SigningKey.parse(
            Files.readString(sample.resolve("public.json"))
                .replace("{", "{\"d\":\"" + Base64Url.encode(seed) + "\","));
    assertThat(verifier(old).against(checkpoints()).verify(log))
        .hasToString("the chain holds up to seq 2");
    write(AuditFile.builder(log, old));
    AuditFile.builder(log, second).changeKeyFrom(old);
    write(AuditFile.builder(log, second));
    assertThat(verifier(old, second).against(checkpoints()).verify(log))
        .hasToString("the chain holds up to seq 5");
    assertThat(Files.readString(log)).startsWith(Files.readString(sample.resolve("audit.jsonl")));
  }

  @CanIgnoreReturnValue
  private static Checkpoint write(AuditFile.Builder settings) throws IOException {
    try (AuditFile file = settings.open()) {
      file.record(Logs.event(0));
      return file.checkpoint();
    }
  }

  private static String line(Map<String, Object> members, Checkpoint after, SigningKey key) {
    return new UnsealedRecord(JsonValues.frozen(members))
            .after(new ChainHead(after.count(), after.head()))
            .signedBy(key)
            .line()
        + '\n';
  }

  private List<Checkpoint> checkpoints() throws IOException {
    return Checkpoint.load(folder.resolve("audit.jsonl.checkpoints"));
  }

  private static AuditVerifier verifier(SigningKey first, SigningKey... later) {
    AuditVerifier verifier = AuditVerifier.of(first.verificationKey());
    for (SigningKey key : later) {
      verifier = verifier.continuedUnder(key.verificationKey());
    }
    return verifier;
  }
}
