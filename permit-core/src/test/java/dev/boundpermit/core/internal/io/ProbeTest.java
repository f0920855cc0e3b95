package dev.boundpermit.core.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ProbeTest {
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicInteger attempts = new AtomicInteger();
  private final CountDownLatch wakes = new CountDownLatch(1);

  @AfterEach
  void wake() {
    wakes.countDown();
  }

  @Test
  void callersShareAnAttemptForOneSecond() {
    IOException full = new IOException("full");
    Probe probe =
        probe(
            Duration.ofMinutes(1),
            () -> {
              if (attempts.incrementAndGet() == 1) {
                throw full;
              }
            });
    assertThat(probe.failure()).contains(full);
    pass(999);
    assertThat(probe.failure()).contains(full);
    pass(1);
    assertThat(probe.failure()).isEmpty();
    assertThat(attempts).hasValue(2);
  }

  @Test
  void anAttemptThatHangsFailsAndDoesNotHideARecovery() throws InterruptedException {
    CountDownLatch hangs = new CountDownLatch(1);
    Probe probe =
        probe(
            Duration.ofMillis(20),
            () -> {
              if (attempts.incrementAndGet() == 1) {
                hangs.countDown();
                wakes.await();
              }
            });
    assertThat(probe.failure().orElseThrow()).hasMessage("the store did not answer within 20 ms");
    hangs.await();
    pass(1000);
    while (probe.failure().isPresent()) {
      Thread.onSpinWait();
    }
    assertThat(attempts).hasValue(2);
  }

  @Test
  void attemptsThatHangHoldAtMostFourThreads() throws InterruptedException {
    Semaphore started = new Semaphore(0);
    Probe probe =
        probe(
            Duration.ofMillis(5),
            () -> {
              started.release();
              wakes.await();
            });
    for (int second = 0; second < 20; second++) {
      assertThat(probe.failure()).isPresent();
      pass(1000);
    }
    started.acquire(4);
    assertThat(started.availablePermits()).isZero();
  }

  private Probe probe(Duration deadline, Probe.Check check) {
    return new Probe("the store", deadline, check, nanos::get);
  }

  private void pass(long millis) {
    nanos.addAndGet(TimeUnit.MILLISECONDS.toNanos(millis));
  }
}
