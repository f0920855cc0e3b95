package dev.boundpermit.verifier;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.testing.LogCapture;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("once")
class ReloadTest {
  private final TestClock time = new TestClock();
  private final RequestDraft nobody = time.draft().trust("issuers", JsonTrees.array());

  @Test
  void newTrustHoldsAtOnceForEveryVerifierAndForgetsNoPermit() {
    ReloadableTrust trust = ReloadableTrust.of(TestVerifiers.trust(time.draft()));
    PermitVerifier one = TestVerifiers.of(nobody).trust(trust).build();
    PermitVerifier two = TestVerifiers.of(nobody).trust(trust).build();
    Request request = time.draft().wire().request();
    assertThat(one.verify(request)).isInstanceOf(Verified.class);
    trust.replace(TestVerifiers.trust(nobody));
    assertThat(List.of(next(one), next(two))).containsOnly("refused 2 issuer-unknown");
    assertThat(one.trust()).isSameAs(trust.get());
    trust.replace(TestVerifiers.trust(time.draft()));
    assertThat(TestVerifiers.brief(one.verify(request))).startsWith("refused 13");
  }

  @Test
  void trustThatOneVerifierCannotTakeReachesNone() {
    Trust first = TestVerifiers.trust(time.draft());
    ReloadableTrust trust = ReloadableTrust.of(first);
    PermitVerifier plain = TestVerifiers.of(nobody).trust(trust).build();
    var unused =
        TestVerifiers.of(nobody).trust(trust).actionRule(Baseline.REFUND, source -> null).build();
    Trust lacking =
        TestVerifiers.trust(nobody.trust("action_types " + Baseline.REFUND, JsonTrees.ABSENT));
    assertThatThrownBy(() -> trust.replace(lacking)).hasMessageContaining("actionRule names");
    assertThat(List.of(trust.get(), plain.trust())).containsOnly(first);
  }

  @Test
  void aWatchedFileIsFollowedAndABadOneChangesNothing(@TempDir Path folder) throws IOException {
    Path file = goodFileIn(folder);
    try (ReloadableTrust trust = ReloadableTrust.watching(file)) {
      PermitVerifier verifier = TestVerifiers.of(nobody).trust(trust).build();
      Files.writeString(file, JsonTrees.write(nobody.trust).replace("issuers", "isuers"));
      eventually(() -> trust.failure().isPresent());
      assertThat(trust.failure().orElseThrow())
          .contains("trust.json: line 1", "unknown setting \"isuers\"");
      Files.delete(file);
      eventually(() -> trust.failure().orElseThrow().endsWith("trust.json: no such file"));
      assertThat(next(verifier)).isEqualTo("verified");
      Files.writeString(file, "\uFEFF" + JsonTrees.write(nobody.trust) + "\r\n");
      eventually(() -> trust.failure().isEmpty());
      assertThat(next(verifier)).isEqualTo("refused 2 issuer-unknown");
    }
  }

  @Test
  void aWatchedFileThatACheckRefusesIsLoggedAndChangesNothing(@TempDir Path folder)
      throws IOException {
    Path file = goodFileIn(folder);
    try (LogCapture logs = new LogCapture();
        ReloadableTrust trust = ReloadableTrust.watching(file)) {
      PermitVerifier verifier = TestVerifiers.of(nobody).trust(trust).build();
      verifier.requireOfTrust(
          next -> {
            if (next.issuers().isEmpty()) {
              throw new IllegalStateException("nobody could pay");
            }
          });
      Files.writeString(file, JsonTrees.write(nobody.trust));
      eventually(() -> !logs.about(file).isEmpty());
      assertThat(logs.about(file))
          .containsExactly("WARNING the old trust stays in force: " + file + ": nobody could pay");
      assertThat(next(verifier)).isEqualTo("verified");
    }
  }

  @Test
  void aFileThatIsStillBeingWrittenIsNotPutInForce(@TempDir Path folder) throws Exception {
    Path file = goodFileIn(folder);
    TrustWatcher watcher = new TrustWatcher(file);
    List<Trust> putInForce = new ArrayList<>();
    Files.writeString(file, JsonTrees.write(nobody.trust));
    for (int i = 0; i < 25; i++) {
      Files.writeString(file, " ", StandardOpenOption.APPEND);
      watcher.poll(putInForce::add);
      assertThat(putInForce).isEmpty();
    }
    watcher.poll(putInForce::add);
    assertThat(putInForce).hasSize(1);
    assertThat(putInForce.get(0).issuers()).isEmpty();
  }

  @Test
  void aFileIsNotReadOnceTheWatchingIsClosed(@TempDir Path folder) throws Exception {
    Path file = goodFileIn(folder);
    ReloadableTrust trust = ReloadableTrust.watching(file);
    Trust first = trust.get();
    trust.close();
    try (ReloadableTrust control = ReloadableTrust.watching(file)) {
      // A watcher that is open sees two changes, so the closed one had time to see the first.
      Files.writeString(file, JsonTrees.write(nobody.trust));
      eventually(() -> control.get().issuers().isEmpty());
      Files.writeString(file, JsonTrees.write(time.draft().trust));
      eventually(() -> !control.get().issuers().isEmpty());
    }
    assertThat(trust.get()).isSameAs(first);
  }

  @Test
  void aFirstFileThatIsBadIsAnError(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("trust.YML"), "audience: [a]");
    assertThatThrownBy(() -> ReloadableTrust.watching(file))
        .hasMessageContaining("trust.YML: line 1, audience");
  }

  private Path goodFileIn(Path folder) throws IOException {
    return Files.writeString(folder.resolve("trust.json"), JsonTrees.write(time.draft().trust));
  }

  private String next(PermitVerifier verifier) {
    return TestVerifiers.brief(verifier.verify(time.draft().wire().request()));
  }
}
