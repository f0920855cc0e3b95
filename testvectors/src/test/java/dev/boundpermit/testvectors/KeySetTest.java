package dev.boundpermit.testvectors;

import static dev.boundpermit.testvectors.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.Fetcher;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

  @AutoClose private final Site site = new Site();
  private final Timeline time = new Timeline();
  private final Draft trusting =
      time.draft().trusted("keys", Json.ABSENT).trusted("jwks_uri", site.url("/keys"));
  private final ReloadableTrust trust = ReloadableTrust.of(Recipient.trust(trusting));
  private PermitVerifier verifier;

  KeySetTest() throws IOException {}

  /** Ends the refreshing, which would otherwise go on to a port that is no longer ours. */
  @AfterEach
  void retire() {
    trust.replace(Recipient.trust(time.draft()));
  }

  @Test
  void theSetIsFetchedAheadOfAnyRequestAndOnceForMany() {
    site.serveKeys(Party.ISSUER.jwk("k1"));
    start();
    eventually(() -> site.asked.size() == 1);
    assertThat(List.of(old(), old(), old())).containsOnly("verified");
    assertThat(site.asked).containsExactly("/keys");
  }

  @Test
  void everyRequestWithANewKeyPassesOnOneFetch() throws Exception {
    warm();
    site.serveKeys(Party.ISSUER.jwk("k1"), Party.SECOND_ISSUER.jwk("k2"));
    CompletableFuture<Void> release = site.hold();
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<String>> verdicts =
        Stream.generate(() -> pool.submit(this::fresh)).limit(16).toList();
    eventually(() -> site.asked.size() == 2);
    assertThat(old()).as("a known key, meanwhile").isEqualTo("verified");
    release.complete(null);
    for (Future<String> verdict : verdicts) {
      assertThat(verdict.get()).isEqualTo("verified");
    }
    pool.shutdown();
    assertThat(site.asked).hasSize(2);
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
    assertThat(site.asked).hasSize(2);
    site.serveKeys(Party.SECOND_ISSUER.jwk("k2"));
    time.pass(0.001);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(site.asked).hasSize(3);
  }

  @Test
  void anUnknownKidIsNotRefusedWhenTheFetchFails() {
    warm();
    site.fail();
    assertThat(List.of(fresh(), fresh(), old())).containsExactly(UNCHECKED, UNCHECKED, "verified");
    assertThat(site.asked).hasSize(2);
  }

  @Test
  void aForgeryUnderAKnownKidIsRefusedWithNoFetch() {
    warm();
    Draft forged = time.draft();
    forged.issuer = Party.STRANGER;
    assertThat(brief(forged)).isEqualTo("refused 2 signature-invalid");
    assertThat(site.asked).hasSize(1);
  }

  @Test
  void aNewKeyWithNoKidIsFetchedToo() {
    site.serveKeys(Party.ISSUER.jwk());
    start();
    assertThat(old()).isEqualTo("verified");
    site.serveKeys(Party.SECOND_ISSUER.jwk());
    assertThat(List.of(fresh(), old())).containsExactly("verified", UNCHECKED);
  }

  @ParameterizedTest
  @ValueSource(ints = {60, -3000})
  void aWithdrawnKeyStopsWithNoRequestToPromptIt(int clockStep) {
    warm();
    site.serveKeys(Party.SECOND_ISSUER.jwk("k2"));
    time.pass(clockStep);
    eventually(() -> site.asked.size() == 2);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(old()).isEqualTo("refused 2 signature-invalid");
  }

  @Test
  void oldKeysServeThroughAnOutageForAnHourAndRecoverAfterIt() {
    warm();
    site.fail();
    time.pass(3600);
    eventually(() -> site.asked.size() == 2);
    assertThat(old()).isEqualTo("verified");
    time.pass(0.001);
    assertThat(verify(time.draft()))
        .hasToString(
            "could not check (issuer-keys): there is no fresh key set from \""
                + site.url("/keys")
                + "\": the server answered 500");
    site.serveKeys(Party.ISSUER.jwk("k1"));
    time.pass(10);
    eventually(() -> old().equals("verified"));
    assertThat(site.asked).hasSize(3);
  }

  @Test
  void aRefreshThatHangsHoldsUpNoKnownKey() {
    warm();
    site.serveKeys();
    CompletableFuture<Void> release = site.hold();
    time.pass(60);
    eventually(() -> site.asked.size() == 2);
    assertThat(old()).isEqualTo("verified");
    // Had the request waited, the fetch would have timed out, and this answer been lost.
    release.complete(null);
    eventually(() -> !old().equals("verified"));
  }

  @Test
  void aSetWithTooManyCandidatesIsNoGroundForARefusal() {
    site.serveKeys(
        Stream.generate(
                () -> Json.raw(SigningKey.generate().withKeyId("k1").verificationKey().toJwk()))
            .limit(9)
            .toArray());
    start();
    assertThat(verify(time.draft()).toString()).contains("issuer-keys", "more than 8 keys");
  }

  @Test
  void anAgentIsAddedAndWithdrawnThroughItsSet() {
    site.serveKeys();
    trust.replace(
        Recipient.trust(
            time.draft()
                .trust("presenter_keys", Json.array())
                .trust("presenter_jwks_uri", site.url("/agents"))));
    start();
    assertThat(old()).isEqualTo("could-not-check presenter-key-directory");
    site.serveKeys(Party.AGENT.jwk());
    time.pass(30);
    assertThat(old()).isEqualTo("verified");
    site.serveKeys();
    time.pass(60);
    eventually(() -> old().equals("could-not-check presenter-key-directory"));
  }

  @Test
  void newTrustKeepsTheSetsThatItStillNamesUnderItsOwnSettings() {
    warm();
    site.fail();
    trust.replace(Recipient.trust(trusting.trust("key_set_max_age_seconds", 120)));
    assertThat(old()).isEqualTo("verified");
    time.pass(121);
    assertThat(old()).isEqualTo(UNCHECKED);
  }

  private void start() {
    verifier = time.verifier(trusting).trust(trust).build();
  }

  private void warm() {
    site.serveKeys(Party.ISSUER.jwk("k1"));
    start();
    assertThat(old()).isEqualTo("verified");
  }

  private String old() {
    return brief(time.draft());
  }

  private String fresh() {
    Draft draft = time.draft().header("kid", "k2");
    draft.issuer = Party.SECOND_ISSUER;
    return brief(draft);
  }

  private String madeUp(int number) {
    String header = Json.write(time.draft().header("kid", "made-up-" + number).header);
    String token =
        Bytes.url64(Bytes.utf8(header))
            + '.'
            + Bytes.url64(Bytes.utf8(Json.write(trusting.claims)))
            + '.'
            + "A".repeat(86);
    return Recipient.brief(
        verifier.verify(
            Request.builder("POST", "payments.example", "/").header("AADP-Permit", token).build()));
  }

  private String brief(Draft draft) {
    return Recipient.brief(verify(draft));
  }

  private Verdict verify(Draft draft) {
    return verifier.verify(draft.wire().request());
  }

  @Test
  void aSetThatNewTrustDropsIsFetchedNoMore() throws InterruptedException {
    warm();
    retire();
    time.pass(60);
    Thread.sleep(1500);
    assertThat(site.asked).hasSize(1);
  }

  @Test
  void aFetcherThatHangsIsGivenUpAndAskedAgain() {
    AtomicInteger calls = new AtomicInteger();
    Fetcher hangsOnce =
        fetch -> {
          if (calls.incrementAndGet() == 1) {
            Thread.sleep(600_000);
          }
          return Bytes.utf8(Json.write(Json.object("keys", Json.array(Party.ISSUER.jwk("k1")))));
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
            () -> Recipient.trust(trusting.trust("presenter_jwks_uri", site.url("/keys"))))
        .hasMessageContaining("every agent could mint");
  }

  @Test
  void aRequestThatMeetsARefreshInFlightTakesItsKeys() {
    warm();
    site.serveKeys(Party.SECOND_ISSUER.jwk("k2"));
    CompletableFuture<Void> release = site.hold();
    time.pass(60);
    eventually(() -> site.asked.size() == 2);
    var unused = release.completeOnTimeout(null, 500, TimeUnit.MILLISECONDS);
    assertThat(fresh()).isEqualTo("verified");
    assertThat(site.asked).hasSize(2);
  }
}
