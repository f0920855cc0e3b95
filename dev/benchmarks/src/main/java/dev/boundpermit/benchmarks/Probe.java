package dev.boundpermit.benchmarks;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A caller who behaves: it makes one call at a time, each on a new connection. */
record Probe(String name, int port, int status, Supplier<String> request) {
  private static final int WARM_UP_CALLS = 200;
  private static final int PAUSE_MILLIS = 20;

  void warmUp() throws IOException {
    for (int i = 0; i < WARM_UP_CALLS; i++) {
      var reply = RawHttpConnection.exchange(port, request.get());
      if (reply.status() != status) {
        throw new IllegalStateException(name + " failed with no load: " + reply);
      }
    }
  }

  Run start() {
    Run run = new Run(this);
    DaemonThreads.start("probe", run::callUntilStopped);
    return run;
  }

  /** The calls that are made during one load. */
  static final class Run {
    private final Probe probe;
    private final List<Double> millis = new CopyOnWriteArrayList<>();
    private final AtomicInteger failures = new AtomicInteger();
    private volatile long waitingSince;
    private volatile boolean isStopped;

    private Run(Probe probe) {
      this.probe = probe;
    }

    /** A call that is still unanswered counts with the time that it has waited so far. */
    void stop() {
      isStopped = true;
      long since = waitingSince;
      if (since != 0) {
        millis.add((System.nanoTime() - since) / 1e6);
      }
    }

    void print(String load) {
      double slowest = millis.stream().mapToDouble(time -> time).max().orElseThrow();
      String measure =
          "%s: slowest of %d answers to %s, in ms".formatted(load, millis.size(), probe.name());
      Ratio.of(slowest).atMost(1000, measure);
      if (failures.get() > 0) {
        Ratio.of(failures.get()).atMost(0, load + ": failures of " + probe.name());
      }
    }

    private void callUntilStopped() {
      while (!isStopped) {
        String text = probe.request().get();
        long start = System.nanoTime();
        waitingSince = start;
        if (!succeeds(text)) {
          failures.incrementAndGet();
        }
        millis.add((System.nanoTime() - start) / 1e6);
        waitingSince = 0;
        Polling.pause(PAUSE_MILLIS);
      }
    }

    private boolean succeeds(String text) {
      try {
        return RawHttpConnection.exchange(probe.port(), text).status() == probe.status();
      } catch (IOException e) {
        return false;
      }
    }
  }
}
