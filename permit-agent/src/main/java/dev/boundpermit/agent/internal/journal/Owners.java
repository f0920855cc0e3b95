package dev.boundpermit.agent.internal.journal;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Names the runs that work on calls, and tells whether one is still alive. A name is the process's
 * id and start time, the agent within the process, and a number.
 *
 * <p>Only progress depends on the answer. If a live run is taken for dead, its next write fails, so
 * two runs never both start an action.
 */
final class Owners {
  /** Stands for the runs of an agent that was closed while they worked. */
  static final String STOPPED = "0 0 stopped 0";

  /** The start time is worked out from the system's clock, which may be adjusted. */
  private static final long START_TOLERANCE_MILLIS = 5000;

  private static final long POLL_MILLIS = 25;

  private final String prefix;
  private final AtomicLong count = new AtomicLong();
  private final Map<String, CountDownLatch> running = new ConcurrentHashMap<>();
  private final Set<String> delivering = ConcurrentHashMap.newKeySet();

  Owners() {
    ProcessHandle self = ProcessHandle.current();
    prefix =
        self.pid()
            + " "
            + startOf(self)
            + " "
            + Long.toHexString(UUID.randomUUID().getLeastSignificantBits())
            + " ";
  }

  String begin() {
    String run = prefix + count.incrementAndGet();
    running.put(run, new CountDownLatch(1));
    return run;
  }

  void startsDelivering(String run) {
    delivering.add(run);
  }

  boolean isDelivering(String run) {
    return delivering.contains(run);
  }

  void end(String run) {
    CountDownLatch ended = running.remove(run);
    if (ended != null) {
      ended.countDown();
    }
    delivering.remove(run);
  }

  boolean isOurs(String run) {
    return run.startsWith(prefix);
  }

  boolean isAlive(String run) {
    return isOurs(run) ? running.containsKey(run) : isProcessAlive(run);
  }

  /** Returns when one of our runs ends, or when it is time to look again at another's. */
  void await(String run, Duration most) throws InterruptedException {
    CountDownLatch ended = running.get(run);
    if (ended != null) {
      var unused = ended.await(most.toNanos(), TimeUnit.NANOSECONDS);
    } else if (!isOurs(run)) {
      Thread.sleep(Math.min(POLL_MILLIS, most.toMillis()));
    }
  }

  static boolean isProcessAlive(String run) {
    String[] parts = run.split(" ", -1);
    long pid = Long.parseLong(parts[0]);
    long start = Long.parseLong(parts[1]);
    ProcessHandle self = ProcessHandle.current();
    // In a container, the process that was killed a moment ago had our own id.
    long tolerance = pid == self.pid() ? 0 : START_TOLERANCE_MILLIS;
    return pid > 0
        && ProcessHandle.of(pid)
            .filter(process -> Math.abs(startOf(process) - start) <= tolerance)
            // A process that was killed and not yet waited for has no command.
            .filter(process -> process.equals(self) || process.info().command().isPresent())
            .isPresent();
  }

  private static long startOf(ProcessHandle process) {
    return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
  }
}
