package dev.boundpermit.agent;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** The system's clock, which a test can move forward. */
final class AdjustableClock extends Clock {
  private final AtomicLong aheadSeconds = new AtomicLong();

  void advance(Duration by) {
    aheadSeconds.addAndGet(by.toSeconds());
  }

  @Override
  public Instant instant() {
    return Instant.now().plusSeconds(aheadSeconds.get());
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
