package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditCommandsTest {
  private static final String RULE =
      "rules: [{name: cap, version: 1, mode: %s, limits: {pay: [{at: /amount_eur, max: 10}]}}]\n";

  private CommandFixture desk;
  private Path log;

  @BeforeEach
  void serve(@TempDir Path folder) throws IOException {
    desk = new CommandFixture(folder);
    log = desk.file("audit.jsonl");
    Request request = SavedRequest.read(desk.sign().result().getBytes(UTF_8), "https");
    try (AuditFile file = AuditFile.open(log, SigningKey.load(desk.file("agent.jwk")));
        Recording recording = Recording.appendTo(desk.file("requests.jsonl"));
        PermitVerifier verifier =
            PermitVerifier.builder()
                .trust(Trust.load(ruled("observe")))
                .store(MemoryConsumeStore.create())
                .clock(Clock.fixed(Instant.ofEpochSecond(CommandFixture.NOW), ZoneOffset.UTC))
                .audit(file)
                .auditedStrangersPerMinute(1)
                .recording(recording)
                .build()) {
      ((Verified) verifier.verify(request)).effected("t-1", Response.json(201, "{}"));
      for (int i = 0; i < 3; i++) {
        var unused = verifier.verify(Request.builder("GET", "a", "/\u001b").build());
      }
    }
  }

  @Test
  void verifySaysWhatItRestsOn() throws IOException {
    assertThat(verify().result())
        .contains("ok: the chain holds up to seq 5", "a cut tail would not show");
    assertThat(verify("--json").json())
        .containsEntry("ok", true)
        .containsEntry("count", BigInteger.valueOf(5))
        .containsEntry("brokenAt", null);
    Path kept =
        desk.save(
            "kept", Run.of("audit", "checkpoint", "--key", desk.file("agent.jwk"), log).result());
    assertThat(verify("--checkpoint", kept).result()).contains("hold it up to seq 5");
    Files.write(log, Files.readAllLines(log).subList(0, 3));
    Run cut = verify("--checkpoint", kept, "--json");
    assertThat(cut.exit()).isOne();
    assertThat(cut.out())
        .startsWith(
            "{\"ok\":false,\"count\":3,\"brokenAt\":{\"seq\":4,\"reason\":\"the log is cut short");
  }

  @Test
  void aBrokenLogGetsNoCheckpointAndNoCheckedCounts() throws IOException {
    Files.writeString(log, Files.readString(log).replace("t-1", "t-2"));
    assertThat(verify().out()).startsWith("broken at seq 3: the hash").contains("line 3");
    assertThat(
            List.of(
                verify(),
                Run.of("audit", "checkpoint", "--key", desk.file("agent.jwk"), log),
                Run.of("audit", "stats", "--key", desk.file("agent.pub"), log)))
        .extracting(Run::exit)
        .containsOnly(1);
  }

  @Test
  void aRotationWithItsKeysSwappedIsNoSuccess() {
    Path first = desk.file("agent.jwk");
    Path second = desk.file("issuer.jwk");

    Run swapped = Run.of("audit", "rotate", "--previous-key", second, "--key", first, log);
    assertThat(swapped.exit()).isOne();
    assertThat(swapped.err()).contains("no key change was written");
    assertThat(Run.of("audit", "rotate", "--previous-key", first, "--key", second, log).result())
        .startsWith("The log goes on under");
  }

  @Test
  void progressIsForATerminalAlone() {
    assertThat(Run.onATerminal("audit", "verify", "--key", desk.file("agent.pub"), log).err())
        .startsWith("\rchecking: 9")
        .endsWith(" \r");
    assertThat(verify().err()).isEmpty();
  }

  @Test
  void statsKeepObservedHitsApartFromBlocks() {
    assertThat(Run.of("audit", "stats", log).result().replaceAll(" +", " "))
        .contains(
            "cap 1 observe blocked ok outside the limit at /amount_eur 1 1 0\n",
            "boundpermit.verify 1 enforce blocked ok malformed 3 0 3\n",
            "not checked");
    assertThat(Run.of("audit", "stats", "--json", "--key", desk.file("agent.pub"), log).result())
        .startsWith("{\"records\":5,\"observedHits\":1,\"rescued\":3,\"lost\":0,\"verified\":true");
  }

  @Test
  void replayListsWhatWouldChange() throws IOException {
    assertThat(Run.of("replay", "--trust", ruled("observe"), desk.file("requests.jsonl")).result())
        .endsWith("the observed rule cap would hit 1\n0 of 4 verdicts would change\n");
    Run enforced = Run.of("replay", "--trust", ruled("enforce"), desk.file("requests.jsonl"));
    assertThat(enforced.exit()).isOne();
    assertThat(enforced.out())
        .contains(
            "POST /pay: verified -> refused at step 12 (local-policy): the rule cap objects",
            "1 of 4");
    assertThat(Run.of("replay", "--trust", ruled("off"), log).exit()).isEqualTo(2);
  }

  @Test
  void wrongCallsNameTheirCause() throws IOException {
    Run.of("audit", "verify", "--key", desk.file("agent.pub"), desk.file("none"))
        .complains("no such file");
    verify("--checkpoint", desk.save("empty", "\n")).complains("no checkpoint");
    Run.of("audit", "stats", desk.file("trust.yaml")).complains("line 1");
    Object[] serve = {
      "serve",
      "--trust",
      desk.file("trust.yaml"),
      "--port",
      0,
      "--upstream",
      "http://127.0.0.1:1",
      "--store",
      "jdbc:sqlite:" + desk.file("permits.db")
    };
    assertThat(CommandFixture.run(new Object[] {"--audit", log}, serve).err())
        .contains("--audit needs a key");
    CommandFixture.run(new Object[] {"--audit", log, "--key", desk.file("issuer.jwk")}, serve)
        .complains("not this key's");
    CommandFixture.run(
            new Object[] {"--audit", "/dev/stdout", "--key", desk.file("issuer.jwk")}, serve)
        .complains("regular file", "--audit -");
    Run.of(Arrays.copyOf(serve, serve.length - 2)).complains("give --store, or set PERMIT_STORE");
  }

  private Path ruled(String mode) throws IOException {
    return desk.save(
        "ruled.yaml", Files.readString(desk.file("trust.yaml")) + RULE.formatted(mode));
  }

  private Run verify(Object... more) {
    return CommandFixture.run(more, "audit", "verify", "--key", desk.file("agent.pub"), log);
  }

  @Test
  void statsCountWhatComesBeforeATornLine() throws IOException {
    Files.writeString(log, Files.readString(log) + "{\"at\":\"20");
    Run stats = Run.of("audit", "stats", log);
    assertThat(stats.out()).contains("records: 5");
    assertThat(stats.err()).contains("line 6: the last line is torn");
  }

  @Test
  void filesBesideTheLogAreNotTakenForTampering() throws IOException {
    Run.of("audit", "verify", "--key", desk.file("agent.pub"), log, log + ".checkpoints")
        .complains("name the log alone");
    Path start =
        desk.save(
            "start", Run.of("audit", "checkpoint", "--key", desk.file("agent.jwk"), log).result());
    Files.move(log, LogFiles.rolledAt(log, 5));
    assertThat(verify().result()).contains("The live file is missing");
    Files.createFile(log);
    assertThat(verify("--after", start).result()).contains("up to seq 5 were not read");
  }

  @Test
  void aNewLogIsNotTakenForARecording() throws IOException {
    AuditFile.open(desk.file("new"), SigningKey.generate()).close();
    assertThatThrownBy(() -> Recording.appendTo(desk.file("new")))
        .hasMessageContaining("this is an audit log");
  }
}
