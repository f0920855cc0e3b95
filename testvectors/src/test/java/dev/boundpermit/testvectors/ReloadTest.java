package dev.boundpermit.testvectors;

import static dev.boundpermit.testvectors.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("once")
class ReloadTest {
  private final Timeline time = new Timeline();
  private final Draft nobody = time.draft().trust("issuers", Json.array());

  @Test
  void newTrustHoldsAtOnceForEveryVerifierAndForgetsNoPermit() {
    ReloadableTrust trust = ReloadableTrust.of(Recipient.trust(time.draft()));
    PermitVerifier one = Recipient.of(nobody).trust(trust).build();
    PermitVerifier two = Recipient.of(nobody).trust(trust).build();
    Request request = time.draft().wire().request();
    assertThat(one.verify(request)).isInstanceOf(Verified.class);
    trust.replace(Recipient.trust(nobody));
    assertThat(List.of(next(one), next(two))).containsOnly("refused 2 issuer-unknown");
    assertThat(one.trust()).isSameAs(trust.get());
    trust.replace(Recipient.trust(time.draft()));
    assertThat(Recipient.brief(one.verify(request))).startsWith("refused 13");
  }

  @Test
  void trustThatOneVerifierCannotTakeReachesNone() {
    Trust first = Recipient.trust(time.draft());
    ReloadableTrust trust = ReloadableTrust.of(first);
    PermitVerifier plain = Recipient.of(nobody).trust(trust).build();
    var unused = Recipient.of(nobody).trust(trust).actionRule(Setup.REFUND, source -> null).build();
    Trust lacking = Recipient.trust(nobody.trust("action_types " + Setup.REFUND, Json.ABSENT));
    assertThatThrownBy(() -> trust.replace(lacking)).hasMessageContaining("actionRule names");
    assertThat(List.of(trust.get(), plain.trust())).containsOnly(first);
  }

  @Test
  void aWatchedFileIsFollowedAndABadOneChangesNothing(@TempDir Path folder) throws IOException {
    Path file = goodFileIn(folder);
    try (ReloadableTrust trust = ReloadableTrust.watching(file)) {
      PermitVerifier verifier = Recipient.of(nobody).trust(trust).build();
      Files.writeString(file, Json.write(nobody.trust).replace("issuers", "isuers"));
      eventually(() -> trust.failure().isPresent());
      assertThat(trust.failure().orElseThrow())
          .contains("trust.json: line 1", "unknown setting \"isuers\"");
      Files.delete(file);
      eventually(() -> trust.failure().orElseThrow().endsWith("trust.json: no such file"));
      assertThat(next(verifier)).isEqualTo("verified");
      Files.writeString(file, "\uFEFF" + Json.write(nobody.trust) + "\r\n");
      eventually(() -> trust.failure().isEmpty());
      assertThat(next(verifier)).isEqualTo("refused 2 issuer-unknown");
    }
  }

  @Test
  void aWatchedFileThatACheckRefusesIsLoggedAndChangesNothing(@TempDir Path folder)
      throws IOException {
    Path file = goodFileIn(folder);
    try (Logs logs = new Logs();
        ReloadableTrust trust = ReloadableTrust.watching(file)) {
      PermitVerifier verifier = Recipient.of(nobody).trust(trust).build();
      verifier.requireOfTrust(
          next -> {
            if (next.issuers().isEmpty()) {
              throw new IllegalStateException("nobody could pay");
            }
          });
      Files.writeString(file, Json.write(nobody.trust));
      eventually(() -> !logs.about(file).isEmpty());
      assertThat(logs.about(file))
          .containsExactly("WARNING the old trust stays in force: " + file + ": nobody could pay");
      assertThat(next(verifier)).isEqualTo("verified");
    }
  }

  @Test
  void aFileThatIsStillBeingWrittenIsNotPutInForce(@TempDir Path folder) throws Exception {
    Path file = goodFileIn(folder);
    try (ReloadableTrust trust = ReloadableTrust.watching(file)) {
      Trust first = trust.get();
      long before = System.nanoTime();
      Files.writeString(file, Json.write(nobody.trust));
      for (int i = 0; i < 25; i++) {
        Thread.sleep(100);
        Files.writeString(file, " ", StandardOpenOption.APPEND);
        Trust inForce = trust.get();
        long now = System.nanoTime();
        if (Duration.ofNanos(now - before).toMillis() > 500) {
          // The machine stalled, so the file may rightly have counted as finished.
          break;
        }
        before = now;
        assertThat(inForce).isSameAs(first);
      }
      eventually(() -> trust.get().issuers().isEmpty());
    }
  }

  @Test
  void aFileIsNotReadOnceTheWatchingIsClosed(@TempDir Path folder) throws Exception {
    Path file = goodFileIn(folder);
    ReloadableTrust trust = ReloadableTrust.watching(file);
    Trust first = trust.get();
    trust.close();
    Files.writeString(file, Json.write(nobody.trust));
    Thread.sleep(2500);
    assertThat(trust.get()).isSameAs(first);
  }

  @Test
  void aFirstFileThatIsBadIsAnError(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("trust.YML"), "audience: [a]");
    assertThatThrownBy(() -> ReloadableTrust.watching(file))
        .hasMessageContaining("trust.YML: line 1, audience");
  }

  private Path goodFileIn(Path folder) throws IOException {
    return Files.writeString(folder.resolve("trust.json"), Json.write(time.draft().trust));
  }

  private String next(PermitVerifier verifier) {
    return Recipient.brief(verifier.verify(time.draft().wire().request()));
  }
}
