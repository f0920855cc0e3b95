package dev.boundpermit.verifier.testing;

import static dev.boundpermit.verifier.testing.Await.eventually;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.Fetcher;
import dev.boundpermit.verifier.PermitVerifier;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that a test moves, and permits that are minted by it. */
public final class TestClock extends Clock {
  private final AtomicLong millis = new AtomicLong(Baseline.NOW * 1000);
  private final AtomicInteger permits = new AtomicInteger();

  public void pass(double seconds) {
    millis.addAndGet(Math.round(seconds * 1000));
  }

  public long now() {
    return millis.get() / 1000;
  }

  public RequestDraft draft() {
    return new RequestDraft("permit " + permits.incrementAndGet())
        .claim("iat", now())
        .claim("nbf", now())
        .claim("exp", now() + 60)
        .at(now());
  }

  public PermitVerifier.Builder verifier(RequestDraft trusting) {
    return TestVerifiers.of(trusting).clock(this).fetcher(Fetcher.over(HttpClient.newHttpClient()));
  }

  /**
   * Passes three refresh intervals, and returns once a second verifier on this clock has refreshed
   * its key set in each. By then any other key set that is still refreshed has been fetched too.
   */
  public void passUntilKeySetsAreRefreshed() {
    AtomicInteger fetches = new AtomicInteger();
    Fetcher counting =
        fetch -> {
          fetches.incrementAndGet();
          return Encodings.utf8("{\"keys\":[]}");
        };
    RequestDraft trusting =
        draft().trusted("keys", JsonTrees.ABSENT).trusted("jwks_uri", Baseline.ISSUER + "/keys");
    try (PermitVerifier control =
        TestVerifiers.of(trusting).clock(this).fetcher(counting).build()) {
      eventually(() -> fetches.get() == 1);
      for (int round = 0; round < 3; round++) {
        int before = fetches.get();
        pass((double) control.trust().keySetRefresh().toSeconds());
        eventually(() -> fetches.get() > before);
      }
    }
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis.get());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException();
  }
}
