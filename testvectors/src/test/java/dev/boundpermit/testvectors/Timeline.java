package dev.boundpermit.testvectors;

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
final class Timeline extends Clock {
  private final AtomicLong millis = new AtomicLong(Setup.NOW * 1000);
  private final AtomicInteger permits = new AtomicInteger();

  void pass(double seconds) {
    millis.addAndGet(Math.round(seconds * 1000));
  }

  long now() {
    return millis.get() / 1000;
  }

  Draft draft() {
    return new Draft("permit " + permits.incrementAndGet())
        .claim("iat", now())
        .claim("nbf", now())
        .claim("exp", now() + 60)
        .at(now());
  }

  PermitVerifier.Builder verifier(Draft trusting) {
    return Recipient.of(trusting).clock(this).fetcher(Fetcher.over(HttpClient.newHttpClient()));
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
