package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.verifier.testing.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import dev.boundpermit.core.Request;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.StatusListDraft;
import dev.boundpermit.signedrequests.TestKey;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Fetcher;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.testing.Await;
import dev.boundpermit.verifier.testing.StubServer;
import dev.boundpermit.verifier.testing.TestClock;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.io.IOException;
import java.math.BigInteger;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class StatusFetchTest {
  private static final String UNCHECKED = "could-not-check status";
  private static final String REVOKED = "refused 10 stale-policy";

  @AutoClose private final StubServer server = new StubServer();
  private final TestClock time = new TestClock();
  private final String url = server.url("/status/1");
  private final ReloadableTrust trust = ReloadableTrust.of(TestVerifiers.trust(permit()));
  private final PermitVerifier verifier = time.verifier(permit()).trust(trust).build();

  StatusFetchTest() throws IOException {}

  @Test
  void manyRequestsAtOnceShareOneFetch() {
    publish(list -> {});
    assertThat(IntStream.range(0, 200).parallel().mapToObj(i -> next())).containsOnly("verified");
    time.pass(9);
    assertThat(next()).isEqualTo("verified");
    assertThat(server.asked).containsExactly("/status/1");
  }

  @Test
  void underTrafficTheListIsRefreshedAheadAndNobodyWaits() {
    warm();
    publish(list -> list.entries(1, 0xff));
    CompletableFuture<Void> release = server.hold();
    time.pass(10);
    assertThat(List.of(next(), next())).containsOnly("verified");
    release.complete(null);
    eventually(() -> next().equals(REVOKED));
    assertThat(server.asked).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 60})
  void thirtySecondsAfterARevocationTheFirstRequestIsRefused(int datedAhead) {
    publish(list -> list.claim("iat", time.now() + datedAhead));
    assertThat(next()).isEqualTo("verified");
    publish(list -> list.entries(1, 0xff));
    time.pass(30.001);
    assertThat(next()).isEqualTo(REVOKED);
  }

  @ParameterizedTest
  @ValueSource(longs = {3600, Long.MAX_VALUE, 0, -1})
  void noTimeToLiveKeepsARevokedPermitWorkingForLonger(long ttl) {
    publish(list -> list.claim("ttl", ttl));
    assertThat(next()).isEqualTo("verified");
    publish(list -> list.claim("ttl", ttl).entries(1, 0xff));
    time.pass(30.001);
    assertThat(next()).isEqualTo(REVOKED);
  }

  @Test
  void aShortTimeToLiveBringsTheRefreshForward() {
    publish(list -> list.claim("ttl", 2));
    assertThat(next()).isEqualTo("verified");
    publish(list -> list.entries(1, 0xff));
    time.pass(2);
    eventually(() -> next().equals(REVOKED));
    assertThat(server.asked).hasSize(2);
  }

  @Test
  void anOutageEndsIn503AndUsesNothingUp() {
    warm();
    server.fail();
    time.pass(30);
    assertThat(next()).isEqualTo("verified");
    time.pass(1);
    Request request = permit().wire().request();
    eventually(() -> verifier.verify(request).toString().contains("the server answered 500"));
    assertThat(((CouldNotCheck) verifier.verify(request)).response().status()).isEqualTo(503);
    assertThat(server.asked).hasSizeLessThan(4);
    publish(list -> {});
    time.pass(1);
    assertThat(verifier.verify(request)).isInstanceOf(Verified.class);
  }

  @Test
  void anOlderListDoesNotTakeARevocationBack() {
    publish(list -> list.entries(1, 0xff));
    assertThat(next()).isEqualTo(REVOKED);
    publish(list -> list.claim("iat", Baseline.NOW - 1));
    time.pass(1);
    assertThat(verify(permit().claim("status status_list idx", 8)).toString())
        .contains("no entry 8");
    assertThat(server.asked).hasSize(2);
    assertThat(next()).isEqualTo(REVOKED);
  }

  @Test
  void aListThatHasGrownIsFetchedAgain() {
    warm();
    publish(list -> list.entries(2, 0, 0, 0));
    time.pass(1);
    assertThat(verify(permit().claim("status status_list idx", 8))).isInstanceOf(Verified.class);
  }

  @Test
  void aCachedListEndsWithItsKeyAndWithItsPrefix() {
    trust.replace(TestVerifiers.trust(permit().trusted("keys 1", TestKey.SECOND_ISSUER.jwk("k2"))));
    publish(list -> list.by(TestKey.SECOND_ISSUER).header("kid", "k2"));
    assertThat(next()).isEqualTo("verified");
    trust.replace(TestVerifiers.trust(permit()));
    assertThat(next()).isEqualTo(UNCHECKED);
    time.pass(1);
    warm();
    trust.replace(TestVerifiers.trust(permit().trusted("status_uri_prefix", server.url("/other"))));
    assertThat(next()).isEqualTo(UNCHECKED);
    trust.replace(TestVerifiers.trust(permit()));
    assertThat(next()).isEqualTo("verified");
    assertThat(server.asked).hasSize(2);
  }

  @Test
  void nothingInAPermitMakesTheVerifierCallOutsideThePrefix() throws IOException {
    try (StubServer other = new StubServer()) {
      for (String named :
          List.of(
              other.url("/status/1"),
              server.url("/statusx/1"),
              server.url("/status/../x"),
              server.url("/status/%2e%2e/x"),
              server.url("/status/%252525252e/x"),
              server.url("/status/é"),
              server.url("/status/a b"),
              server.url("/status/" + "a".repeat(2048)))) {
        assertThat(
                TestVerifiers.brief(
                    verify(
                        permit()
                            .claim("status status_list uri", named)
                            .header("jku", other.url("/keys")))))
            .isEqualTo(UNCHECKED);
      }
      assertThat(server.asked).isEmpty();
      server.handler =
          exchange -> {
            exchange.getResponseHeaders().add("Location", other.url("/status/1"));
            exchange.sendResponseHeaders(302, -1);
          };
      assertThat(withDefaultFetcher()).contains("redirects are not followed");
      assertThat(other.asked).isEmpty();
    }
    assertThatThrownBy(
            () ->
                Fetcher.over(
                    HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build()))
        .hasMessageContaining("redirects");
  }

  @Test
  void anEndlessAnswerIsCutOff() {
    AtomicInteger ended = new AtomicInteger();
    server.handler = endless(65_536, 0, ended);
    assertThat(withDefaultFetcher()).contains("more than 1048576 bytes");
    server.handler = endless(1, 50, ended);
    assertThat(withDefaultFetcher()).contains("no whole answer within 3000 ms");
    eventually(() -> ended.get() == 2);
  }

  @Test
  void twoIssuersWithOneUrlDoNotFetchItAtOnce() throws Exception {
    Map<String, Object> second = Baseline.issuer("second", TestKey.ISSUER);
    second.put("status_uri_prefix", server.url("/status"));
    trust.replace(TestVerifiers.trust(permit().trust("issuers 1", second)));
    publish(list -> {});
    CompletableFuture<Void> release = server.hold();
    FutureTask<String> first = new FutureTask<>(this::next);
    new Thread(first).start();
    eventually(() -> server.asked.size() == 1);
    var unused = release.completeOnTimeout(null, 1, TimeUnit.SECONDS);
    Verdict verdict = verify(permit().claim("iss", "second"));
    assertThat(List.of(first.get(), TestVerifiers.brief(verdict))).containsOnly("verified");
    assertThat(server.asked).hasSize(1);
  }

  private static HttpHandler endless(int bytes, long pauseMillis, AtomicInteger ended) {
    return exchange -> {
      exchange.sendResponseHeaders(200, 0);
      try {
        while (true) {
          exchange.getResponseBody().write(new byte[bytes]);
          exchange.getResponseBody().flush();
          LockSupport.parkNanos(pauseMillis * 1_000_000);
        }
      } catch (IOException hungUp) {
        ended.incrementAndGet();
      }
    };
  }

  private String withDefaultFetcher() {
    return PermitVerifier.builder()
        .trust(trust.get())
        .store(MemoryConsumeStore.create())
        .clock(time)
        .build()
        .verify(permit().wire().request())
        .toString();
  }

  private RequestDraft permit() {
    return time.draft()
        .statusChecked()
        .claim("status status_list uri", url)
        .trusted("status_uri_prefix", server.url("/status"));
  }

  private void publish(Consumer<StatusListDraft> change) {
    server.serve(
        () -> {
          StatusListDraft list = new StatusListDraft().claim("sub", url).claim("iat", time.now());
          change.accept(list);
          return list.token() + "\r\n";
        });
  }

  private void warm() {
    publish(list -> {});
    assertThat(next()).isEqualTo("verified");
  }

  private String next() {
    return TestVerifiers.brief(verify(permit()));
  }

  private Verdict verify(RequestDraft draft) {
    return verifier.verify(draft.wire().request());
  }

  @Test
  void aCachedListEndsWhenItsKeyLeavesTheKeySet() throws IOException {
    try (StubServer keys = new StubServer()) {
      keys.serveKeys(TestKey.ISSUER.jwk("k1"), TestKey.SECOND_ISSUER.jwk("k2"));
      trust.replace(
          TestVerifiers.trust(
              permit()
                  .trusted("keys", JsonTrees.ABSENT)
                  .trusted("jwks_uri", keys.url("/keys"))
                  .trust("key_set_refresh_seconds", 2)));
      publish(list -> list.by(TestKey.SECOND_ISSUER).header("kid", "k2"));
      assertThat(next()).isEqualTo("verified");
      keys.serveKeys(TestKey.ISSUER.jwk("k1"));
      time.pass(2);
      // Well before the list is too old, which would end it too.
      Await.eventually(() -> next().equals(UNCHECKED));
      assertThat(verify(permit()).toString()).contains("not known to be the issuer's");
      trust.replace(TestVerifiers.trust(permit()));
    }
  }

  @Test
  void theFirstIndexIsReadAndNoNumberWrapsAround() {
    warm();
    assertThat(TestVerifiers.brief(verify(permit().claim("status status_list idx", 0))))
        .isEqualTo(REVOKED);
    assertThat(TestVerifiers.brief(verify(permit().claim("status status_list idx", 1L << 31))))
        .isEqualTo(UNCHECKED);
    publish(
        list ->
            list.claim(
                "exp", BigInteger.valueOf(Long.MAX_VALUE).subtract(BigInteger.ONE.shiftLeft(64))));
    assertThat(withDefaultFetcher()).contains("exp is not a time");
  }

  @Test
  void aFetchThatHasEndedMakesRoomForTheNext() {
    for (int i = 0; i < 6; i++) {
      publish(list -> {});
      assertThat(next()).isEqualTo("verified");
      time.pass(31);
    }
    assertThat(server.asked).hasSize(6);
  }

  @Test
  void aListOfTheSameSecondCanRevoke() {
    warm();
    publish(list -> list.claim("iat", Baseline.NOW).entries(1, 0xff, 0xff));
    time.pass(1);
    assertThat(TestVerifiers.brief(verify(permit().claim("status status_list idx", 8))))
        .isEqualTo(REVOKED);
  }

  @Test
  void aListThatComesOldIsAskedForAgainSooner() {
    publish(list -> list.claim("iat", Baseline.NOW - 25));
    assertThat(next()).isEqualTo("verified");
    time.pass(1);
    assertThat(next()).isEqualTo("verified");
    eventually(() -> server.asked.size() == 2);
  }

  @Test
  void aListOfTheWrongTimeNamesBothClocks() {
    publish(list -> list.claim("iat", Baseline.NOW - 31));
    assertThat(withDefaultFetcher()).contains("more than 30 s before " + Baseline.NOW);
    publish(list -> list.claim("iat", Baseline.NOW + 61));
    assertThat(withDefaultFetcher()).contains("more than 60 s after " + Baseline.NOW);
  }
}
