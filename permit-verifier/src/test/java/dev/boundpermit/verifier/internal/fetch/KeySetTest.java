package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.Fetcher;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.testing.StubServer;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class KeySetTest {
  private static final String UNCHECKED = "could-not-check issuer-keys";

  @AutoClose private final StubServer server = new StubServer();
  private final TestClock time = new TestClock();
  private final RequestDraft trusting =
      time.draft().trusted("keys", JsonTrees.ABSENT).trusted("jwks_uri", server.url("/keys"));
  private final ReloadableTrust trust = ReloadableTrust.of(TestVerifiers.trust(trusting));
  private PermitVerifier verifier;

  KeySetTest() throws IOException {}

  /** Ends the refreshing, which would otherwise go on to a port that is no longer ours. */
  @AfterEach
  void retire() {
    trust.replace(TestVerifiers.trust(time.draft()));
  }

  @Test
  void theSetIsFetchedAheadOfAnyRequestAndOnceForMany() {
    server.serveKeys(TestKey.ISSUER.jwk("k1"));
    start();
    eventually(() -> server.asked.size() == 1);
    assertThat(List.of(old(), old(), old())).containsOnly("verified");
    assertThat(server.asked).containsExactly("/keys");
  }

  @Test
  void everyRequestWithANewKeyPassesOnOneFetch() throws Exception {
    warm();
    server.serveKeys(TestKey.ISSUER.jwk("k1"), TestKey.SECOND_ISSUER.jwk("k2"));
    CompletableFuture<Void> release = server.hold();
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<String>> verdicts =
        Stream.generate(() -> pool.submit(this::fresh)).limit(16).toList();
    eventually(() -> server.asked.size() == 2);
    assertThat(old()).as("a known key, meanwhile").isEqualTo("verified");
    release.complete(null);
    for (Future<String> verdict : verdicts) {
      assertThat(verdict.get()).isEqualTo("verified");
    }
    pool.shutdown();
    assertThat(server.asked).hasSize(2);
  }

  @Test
  void tenThousandMadeUpKidsCauseOneFetchAndOneRefusal() {
    warm();
    Map<String, Long> verdicts =
        IntStream.range(0, 10_000)
            .parallel()
            .mapToObj(this::madeUp)
            .collect(Collectors.groupingBy(verdict -> verdict, Collectors.counting()));
    assertThat(verdicts).isEqualTo(Map.of("refused 2 signature-invalid", 1L, UNCHECKED, 9_999L));
    time.pass(29.999);
    assertThat(madeUp(0)).isEqualTo(UNCHECKED);
    assertThat(server.asked).hasSize(2);
    server.serveKeys(TestKey.SECOND_ISSUER.jwk("k2"));
    time.pass(0.001);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(server.asked).hasSize(3);
  }

  @Test
  void anUnknownKidIsNotRefusedWhenTheFetchFails() {
    warm();
    server.fail();
    assertThat(List.of(fresh(), fresh(), old())).containsExactly(UNCHECKED, UNCHECKED, "verified");
    assertThat(server.asked).hasSize(2);
  }

  @Test
  void aForgeryUnderAKnownKidIsRefusedWithNoFetch() {
    warm();
    RequestDraft forged = time.draft();
    forged.issuer = TestKey.UNTRUSTED;
    assertThat(brief(forged)).isEqualTo("refused 2 signature-invalid");
    assertThat(server.asked).hasSize(1);
  }

  @Test
  void aNewKeyWithNoKidIsFetchedToo() {
    server.serveKeys(TestKey.ISSUER.jwk());
    start();
    assertThat(old()).isEqualTo("verified");
    server.serveKeys(TestKey.SECOND_ISSUER.jwk());
    assertThat(List.of(fresh(), old())).containsExactly("verified", UNCHECKED);
  }

  @ParameterizedTest
  @ValueSource(ints = {60, -3000})
  void aWithdrawnKeyStopsWithNoRequestToPromptIt(int clockStep) {
    warm();
    server.serveKeys(TestKey.SECOND_ISSUER.jwk("k2"));
    time.pass(clockStep);
    eventually(() -> server.asked.size() == 2);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(old()).isEqualTo("refused 2 signature-invalid");
  }

  @Test
  void oldKeysServeThroughAnOutageForAnHourAndRecoverAfterIt() {
    warm();
    server.fail();
    time.pass(3600);
    eventually(() -> server.asked.size() == 2);
    assertThat(old()).isEqualTo("verified");
    time.pass(0.001);
    assertThat(verify(time.draft()))
        .hasToString(
            "could not check (issuer-keys): there is no fresh key set from \""
                + server.url("/keys")
                + "\": the server answered 500");
    server.serveKeys(TestKey.ISSUER.jwk("k1"));
    time.pass(10);
    eventually(() -> old().equals("verified"));
    assertThat(server.asked).hasSize(3);
  }

  @Test
  void aRefreshThatHangsHoldsUpNoKnownKey() {
    warm();
    server.serveKeys();
    CompletableFuture<Void> release = server.hold();
    time.pass(60);
    eventually(() -> server.asked.size() == 2);
    assertThat(old()).isEqualTo("verified");
    // Had the request waited, the fetch would have timed out, and this answer been lost.
    release.complete(null);
    eventually(() -> !old().equals("verified"));
  }

  @Test
  void aSetWithTooManyCandidatesIsNoGroundForARefusal() {
    server.serveKeys(
        Stream.generate(
                () ->
                    JsonTrees.raw(SigningKey.generate().withKeyId("k1").verificationKey().toJwk()))
            .limit(9)
            .toArray());
    start();
    assertThat(verify(time.draft()).toString()).contains("issuer-keys", "more than 8 keys");
  }

  @Test
  void anAgentIsAddedAndWithdrawnThroughItsSet() {
    server.serveKeys();
    trust.replace(
        TestVerifiers.trust(
            time.draft()
                .trust("presenter_keys", JsonTrees.array())
                .trust("presenter_jwks_uri", server.url("/agents"))));
    start();
    assertThat(old()).isEqualTo("could-not-check presenter-key-directory");
    server.serveKeys(TestKey.AGENT.jwk());
    time.pass(30);
    assertThat(old()).isEqualTo("verified");
    server.serveKeys();
    time.pass(60);
    eventually(() -> old().equals("could-not-check presenter-key-directory"));
  }

  @Test
  void newTrustKeepsTheSetsThatItStillNamesUnderItsOwnSettings() {
    warm();
    server.fail();
    trust.replace(TestVerifiers.trust(trusting.trust("key_set_max_age_seconds", 120)));
    assertThat(old()).isEqualTo("verified");
    time.pass(121);
    assertThat(old()).isEqualTo(UNCHECKED);
  }

  private void start() {
    verifier = time.verifier(trusting).trust(trust).build();
  }

  private void warm() {
    server.serveKeys(TestKey.ISSUER.jwk("k1"));
    start();
    assertThat(old()).isEqualTo("verified");
  }

  private String old() {
    return brief(time.draft());
  }

  private String fresh() {
    RequestDraft draft = time.draft().header("kid", "k2");
    draft.issuer = TestKey.SECOND_ISSUER;
    return brief(draft);
  }

  private String madeUp(int number) {
    String header = JsonTrees.write(time.draft().header("kid", "made-up-" + number).header);
    String token =
        Encodings.url64(Encodings.utf8(header))
            + '.'
            + Encodings.url64(Encodings.utf8(JsonTrees.write(trusting.claims)))
            + '.'
            + "A".repeat(86);
    return TestVerifiers.brief(
        verifier.verify(
            Request.builder("POST", "payments.example", "/").header("AADP-Permit", token).build()));
  }

  private String brief(RequestDraft draft) {
    return TestVerifiers.brief(verify(draft));
  }

  private Verdict verify(RequestDraft draft) {
    return verifier.verify(draft.wire().request());
  }

  @Test
  void aSetThatNewTrustDropsIsFetchedNoMore() {
    warm();
    retire();
    time.passUntilKeySetsAreRefreshed();
    assertThat(server.asked).hasSize(1);
  }

  @Test
  void aFetcherThatHangsIsGivenUpAndAskedAgain() {
    AtomicInteger calls = new AtomicInteger();
    Fetcher hangsOnce =
        fetch -> {
          if (calls.incrementAndGet() == 1) {
            new CountDownLatch(1).await();
          }
          return Encodings.utf8(
              JsonTrees.write(JsonTrees.object("keys", JsonTrees.array(TestKey.ISSUER.jwk("k1")))));
        };
    verifier = time.verifier(trusting).trust(trust).fetcher(hangsOnce).build();
    eventually(() -> !verifier.keySetFailures().isEmpty());
    assertThat(verifier.keySetFailures())
        .singleElement()
        .asString()
        .contains("/keys", "did not answer within");
    time.pass(10);
    eventually(() -> old().equals("verified"));
    assertThat(verifier.keySetFailures()).isEmpty();
  }

  @Test
  void agentsAndAnIssuerMayNotShareASet() {
    assertThatThrownBy(
            () -> TestVerifiers.trust(trusting.trust("presenter_jwks_uri", server.url("/keys"))))
        .hasMessageContaining("every agent could mint");
  }

  @Test
  void aRequestThatMeetsARefreshInFlightTakesItsKeys() {
    warm();
    server.serveKeys(TestKey.SECOND_ISSUER.jwk("k2"));
    CompletableFuture<Void> release = server.hold();
    time.pass(60);
    eventually(() -> server.asked.size() == 2);
    var unused = release.completeOnTimeout(null, 500, TimeUnit.MILLISECONDS);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(server.asked).hasSize(2);
  }
}
