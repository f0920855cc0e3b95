package dev.boundpermit.verifier.internal.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.StatusListDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.Finding;
import dev.boundpermit.verifier.MandateRuling;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import dev.boundpermit.verifier.Replay;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.testing.LogCapture;
import dev.boundpermit.verifier.testing.StubServer;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
  @TempDir Path folder;

  private final TestClock time = new TestClock();

  @Test
  void eachChangeIsListedAtTheRecordedTimes() throws IOException {
    RequestDraft paid = time.draft();
    time.pass(3600);
    record(
        time.verifier(paid),
        paid,
        time.draft(),
        time.draft().note("{}", "{}"),
        time.draft().entry("amount_eur", "2000"));
    assertThat(changes(new RequestDraft(""))).isEmpty();
    assertThat(changes(new RequestDraft("").capped("enforce", "10")))
        .containsExactly("2 verified -> refused at step 12 (local-policy)");
    assertThat(
            changes(
                new RequestDraft("").trusted("may_grant " + Baseline.TRANSFER, JsonTrees.array())))
        .containsExactly("4 refused at step 6 (issuer-out-of-scope) -> would-pass");
    assertThat(changes(new RequestDraft("").trust("presenter_keys", JsonTrees.array())))
        .hasSize(2)
        .allMatch(line -> line.contains("presenter-key-directory"));
    Replay observed =
        Replay.of(
            file(),
            TestVerifiers.trust(new RequestDraft("").capped("observe", "10")),
            change -> {});
    assertThat(List.of(observed.requests(), observed.changed(), observed.observedHits()))
        .containsExactly(4L, 0L, Map.of("cap", 1L));
  }

  @Test
  void whatStep13SaidIsNoChange() throws IOException {
    RequestDraft twice = time.draft();
    assertThat(record(time.verifier(twice), twice, twice))
        .containsExactly("verified", "refused 13 idempotency-conflict true");
    assertThat(changes(twice)).isEmpty();
  }

  @Test
  void keySetsAndListsAnswerAsTheyDidAndNothingIsFetched() throws IOException {
    try (StubServer keys = new StubServer();
        StubServer lists = new StubServer()) {
      keys.serveKeys(TestKey.ISSUER.jwk("k1"), TestKey.AGENT.jwk());
      lists.serve(() -> new StatusListDraft().claim("sub", lists.url("/s/1")).token());
      Supplier<RequestDraft> trust =
          () ->
              new RequestDraft("")
                  .trusted("keys", JsonTrees.ABSENT)
                  .trusted("jwks_uri", keys.url("/i"))
                  .trusted("status_uri_prefix", lists.url("/s"))
                  .trust("presenter_keys", JsonTrees.ABSENT)
                  .trust("presenter_jwks_uri", keys.url("/a"));
      IntFunction<RequestDraft> listed =
          index ->
              time.draft()
                  .claim("currentness", "status-checked")
                  .claim(
                      "status",
                      JsonTrees.object(
                          "status_list", JsonTrees.object("idx", index, "uri", lists.url("/s/1"))));
      RequestDraft forged = time.draft();
      forged.issuer = TestKey.AGENT;
      assertThat(
              record(
                  time.verifier(trust.get()),
                  listed.apply(3),
                  listed.apply(2),
                  listed.apply(99),
                  forged))
          .containsExactly(
              "verified",
              "refused 10 stale-policy",
              "could-not-check status",
              "refused 2 signature-invalid");
      int fetches = keys.asked.size() + lists.asked.size();
      assertThat(changes(trust.get())).isEmpty();
      assertThat(changes(trust.get().trusted("jwks_uri", keys.url("/other"))))
          .hasSize(4)
          .allMatch(line -> line.endsWith("cannot tell"));
      assertThat(changes(trust.get().trust("presenter_jwks_uri", keys.url("/other"))))
          .hasSize(3)
          .allMatch(line -> line.endsWith("cannot tell"));
      assertThat(changes(trust.get().trusted("status_uri_prefix", lists.url("/other"))))
          .hasSize(3)
          .allMatch(line -> line.endsWith("cannot tell"));
      assertThat(changes(trust.get().trusted("status_uri_prefix", JsonTrees.ABSENT)))
          .hasSize(2)
          .allMatch(line -> line.endsWith("(status)"));
      assertThat(keys.asked.size() + lists.asked.size()).isEqualTo(fetches);
    }
  }

  @Test
  void hooksAnswerAsTheyDidAndOneThatWasNotAskedIsNotGuessed() throws IOException {
    PermitVerifier.Builder hooked =
        time.verifier(new RequestDraft(""))
            .actionRule(Baseline.NOTE, source -> Optional.of(Action.parse("{\"a\":1}")))
            .mandateEvaluator(call -> Optional.of(MandateRuling.pending(Baseline.MANDATE)))
            .statusCheck(call -> StatusCheck.Status.MANDATE_REVOKED)
            .localPolicy(call -> call.actionType().equals(Baseline.NOTE));
    assertThat(
            record(
                hooked,
                time.draft().note("raw", "{\"a\":1}"),
                time.draft().mandate(),
                time.draft().claim("currentness", "status-checked"),
                time.draft(),
                time.draft().entry("amount_eur", "2000")))
        .containsExactly(
            "verified",
            "refused 11 mandate-pending",
            "refused 10 mandate-revoked",
            "refused 12 local-policy",
            "refused 6 issuer-out-of-scope");
    assertThat(
            changes(
                new RequestDraft("").trusted("may_grant " + Baseline.TRANSFER, JsonTrees.array())))
        .containsExactly("5 refused at step 6 (issuer-out-of-scope) -> cannot tell");
  }

  @Test
  void aKeyThatCameFromCodeIsKnownToTheReplay() throws IOException {
    RequestDraft trusting = new RequestDraft("").trust("presenter_keys", JsonTrees.array());
    PermitVerifier.Builder hooked =
        time.verifier(trusting)
            .presenterKeys(lookup -> Optional.of(JsonTrees.write(TestKey.AGENT.jwk())));
    assertThat(record(hooked, time.draft())).containsExactly("verified");
    assertThat(changes(trusting)).isEmpty();
  }

  @Test
  void anObservedRuleInCodeIsNotEnforcedByAReplay() throws IOException {
    PermitVerifier.Builder observing =
        time.verifier(new RequestDraft("")).rule("payee", "1", Mode.OBSERVE, call -> false);
    assertThat(record(observing, time.draft())).containsExactly("verified");
    assertThat(changes(new RequestDraft(""))).isEmpty();
  }

  @Test
  void anActionRuleThatFoundNoActionAnswersSoAgain() throws IOException {
    PermitVerifier.Builder hooked =
        time.verifier(new RequestDraft("")).actionRule(Baseline.NOTE, source -> Optional.empty());
    assertThat(record(hooked, time.draft().note("raw", "{}")))
        .containsExactly("refused 9 action-mismatch");
    assertThat(changes(new RequestDraft(""))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"observe,{cap=0}", "enforce,{}"})
  void anObservedRuleIsListedEvenWithNoHit(String mode, String hits) throws IOException {
    record(time.verifier(new RequestDraft("")), time.draft());
    Replay replay =
        Replay.of(
            file(), TestVerifiers.trust(new RequestDraft("").capped(mode, "40")), change -> {});
    assertThat(replay.observedHits()).hasToString(hits);
  }

  @Test
  void everyUnreadableLineIsCountedAndTheFirstTwentyNamed() throws IOException {
    Files.writeString(file(), "{}\n".repeat(25));
    Replay replay = Replay.of(file(), TestVerifiers.trust(new RequestDraft("")), change -> {});
    assertThat(replay.unreadable()).isEqualTo(25);
    assertThat(replay.faults()).hasSize(20);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theFileIsPrivateAndHasNoCredentialThatIsNotSigned() throws IOException {
    Files.createFile(
        file(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r--r--")));
    assertThat(
            record(
                time.verifier(new RequestDraft("")),
                time.draft()
                    .field("Authorization", "secret")
                    .field("Cookie", "signed")
                    .cover("cookie", "signed")))
        .containsExactly("verified");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
    assertThat(Files.readString(file())).doesNotContain("secret");
    assertThat(changes(new RequestDraft(""))).isEmpty();
  }

  @Test
  void aTornLineIsNamedAndTheRestReplayed() throws IOException {
    Files.writeString(file(), "{\"format\":\"bound");
    record(time.verifier(new RequestDraft("")), time.draft());
    Replay replay = Replay.of(file(), TestVerifiers.trust(new RequestDraft("")), change -> {});
    assertThat(replay.requests()).isOne();
    assertThat(replay.faults())
        .singleElement()
        .asString()
        .contains("line 1: not a recorded request");
  }

  @Test
  void aRecordingMissesOnlyWhatComesAfterItIsClosed() throws IOException {
    Recording recording = Recording.appendTo(file());
    PermitVerifier verifier = time.verifier(new RequestDraft("")).recording(recording).build();
    assertThat(verifier.verify(time.draft().wire().request())).isInstanceOf(Verified.class);
    assertThat(recording.missed()).isZero();
    recording.close();
    assertThat(verifier.verify(time.draft().wire().request())).isInstanceOf(Verified.class);
    assertThat(recording.missed()).isOne();
    assertThat(Files.readAllLines(file())).hasSize(1);
  }

  @Test
  void aFullRecordingStopsAndRequestsGoOn() throws IOException {
    try (LogCapture logs = new LogCapture();
        Recording recording = Recording.appendTo(file(), 2500)) {
      PermitVerifier verifier = time.verifier(new RequestDraft("")).recording(recording).build();
      assertThat(
              Stream.generate(time::draft)
                  .limit(3)
                  .map(draft -> verifier.verify(draft.wire().request())))
          .allMatch(Verified.class::isInstance);
      assertThat(recording.missed()).isEqualTo(2);
      assertThat(logs.about(file()))
          .satisfiesExactly(
              opened -> assertThat(opened).contains("WARNING", "with their bodies and permits"),
              full -> assertThat(full).contains("WARNING", "stopped: it would pass 2500 bytes"));
    }
    assertThatThrownBy(() -> Recording.appendTo(Files.writeString(file(), "audience: a")))
        .hasMessageContaining("is not a recording");
  }

  /** Other output would be mixed with the requests, as with /dev/stdout redirected to a file. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aStreamIsNoRecordingThoughItLeadsToAFile() throws IOException {
    OutputStream redirected = Files.newOutputStream(file());
    try (redirected;
        Stream<Path> descriptors = Files.list(Path.of("/dev/fd"))) {
      Path stream = descriptors.filter(this::leadsToTheFile).findFirst().orElseThrow();
      assertThatThrownBy(() -> Recording.appendTo(stream)).hasMessageContaining("regular file");
    }
  }

  private boolean leadsToTheFile(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, file());
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  private Path file() {
    return folder.resolve("requests.jsonl");
  }

  @CanIgnoreReturnValue
  private List<String> record(PermitVerifier.Builder builder, RequestDraft... drafts)
      throws IOException {
    try (Recording recording = Recording.appendTo(file());
        PermitVerifier verifier = builder.recording(recording).build()) {
      return Stream.of(drafts)
          .map(draft -> TestVerifiers.brief(verifier.verify(draft.wire().request())))
          .toList();
    }
  }

  private List<String> changes(RequestDraft trusting) throws IOException {
    List<String> lines = new ArrayList<>();
    Replay replay =
        Replay.of(
            file(),
            TestVerifiers.trust(trusting),
            change ->
                lines.add(
                    change.line()
                        + " "
                        + change.before()
                        + " -> "
                        + change.after().map(Finding::toString).orElse("cannot tell")));
    assertThat(replay.faults()).isEmpty();
    assertThat(replay.changed() + replay.undecided()).isEqualTo(lines.size());
    return lines;
  }
}
