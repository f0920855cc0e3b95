package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.testing.LogCapture;
import dev.boundpermit.verifier.testing.StubServer;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.IOException;
import java.net.ConnectException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who waits, and what an operator is told, while a key set cannot be fetched. */
@Tag("once")
class KeySetOutageTest {
  private static final String UNCHECKED = "could-not-check issuer-keys";

  @AutoClose private final StubServer server = new StubServer();
  @AutoClose private final LogCapture logs = new LogCapture();
  @AutoClose private PermitVerifier verifier;
  private final TestClock time = new TestClock();
  private final String url = server.url("/keys");
  private final PermitVerifier.Builder builder =
      time.verifier(time.draft().trusted("keys", JsonTrees.ABSENT).trusted("jwks_uri", url));

  KeySetOutageTest() throws IOException {}

  @Test
  void anOutageIsLoggedOnceAMinuteAndSoIsItsEnd() {
    startFailing();
    // Now only this test's requests fetch, and each waits for its own.
    verifier.close();
    for (int i = 0; i < 6; i++) {
      time.pass(10);
      assertThat(next()).isEqualTo(UNCHECKED);
    }
    publish();
    time.pass(10);
    assertThat(next()).isEqualTo("verified");
    String down = "WARNING cannot use \"" + url + "\": the server answered 500";
    assertThat(logs.about(url))
        .containsExactly(down, down, "INFO \"" + url + "\": it can be used again");
  }

  @Test
  void soonAfterAFailureNobodyWaitsForAnothersFetch() {
    CompletableFuture<Void> release = retryHeldAfter(14.999);
    assertThat(next()).isEqualTo(UNCHECKED);
    // Had the request waited, the fetch would have timed out, and this answer been lost.
    release.complete(null);
    eventually(() -> next().equals("verified"));
  }

  @Test
  void laterARequestWaitsForItAgain() {
    var unused = retryHeldAfter(15).completeOnTimeout(null, 300, TimeUnit.MILLISECONDS);
    assertThat(next()).isEqualTo("verified");
  }

  @Test
  void aRequestThatIsInterruptedIsNotRefusedAndStaysInterrupted() {
    publish();
    verifier = builder.build();
    assertThat(next()).isEqualTo("verified");
    CompletableFuture<Void> release = server.hold();
    RequestDraft newKey = time.draft().header("kid", "k2");
    Thread.currentThread().interrupt();
    String verdict = TestVerifiers.brief(verifier.verify(newKey.wire().request()));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(verdict).isEqualTo(UNCHECKED);
    release.complete(null);
  }

  @Test
  void aFailureWithNoWordsOfItsOwnGetsSome() {
    verifier =
        builder
            .fetcher(
                fetch -> {
                  throw new IOException(new ConnectException());
                })
            .build();
    assertThat(next()).isEqualTo(UNCHECKED);
    assertThat(verifier.keySetFailures())
        .containsExactly('"' + url + "\": no connection could be made");
  }

  @Test
  void aClosedVerifierFetchesOnlyWhatARequestNeeds() {
    startFailing();
    verifier.close();
    publish();
    time.passUntilKeySetsAreRefreshed();
    assertThat(server.asked).hasSize(1);
    assertThat(next()).isEqualTo("verified");
  }

  private void startFailing() {
    verifier = builder.build();
    assertThat(next()).isEqualTo(UNCHECKED);
    eventually(() -> logs.about(url).size() == 1);
  }

  private CompletableFuture<Void> retryHeldAfter(double seconds) {
    startFailing();
    publish();
    CompletableFuture<Void> release = server.hold();
    time.pass(seconds);
    eventually(() -> server.asked.size() == 2);
    return release;
  }

  private void publish() {
    server.serveKeys(TestKey.ISSUER.jwk("k1"));
  }

  private String next() {
    return TestVerifiers.brief(verifier.verify(time.draft().wire().request()));
  }
}
