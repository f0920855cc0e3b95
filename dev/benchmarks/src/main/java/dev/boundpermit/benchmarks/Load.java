package dev.boundpermit.benchmarks;

import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** What callers saw who each sent their next request as soon as they had an answer. */
record Load(double perSecond, double p99Millis) {
  static final int CALLERS = 16;

  /** Every answer must be 201. */
  static Load of(int port, List<String> requests) throws InterruptedException, ExecutionException {
    return of(port, requests, CALLERS);
  }

  static Load of(int port, List<String> requests, int count)
      throws InterruptedException, ExecutionException {
    long[] nanos = new long[requests.size()];
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> caller =
        () -> {
          try (RawHttpConnection line = new RawHttpConnection(port)) {
            for (int i = next.getAndIncrement(); i < nanos.length; i = next.getAndIncrement()) {
              long sent = System.nanoTime();
              Reply reply = line.write(requests.get(i)).read();
              nanos[i] = System.nanoTime() - sent;
              if (reply.status() != 201) {
                throw new IllegalStateException("a request failed: " + reply);
              }
            }
            return true;
          }
        };
    ExecutorService callers = Executors.newFixedThreadPool(count);
    long start = System.nanoTime();
    try {
      for (Future<Boolean> done : callers.invokeAll(Collections.nCopies(count, caller))) {
        var unused = done.get();
      }
    } finally {
      callers.shutdownNow();
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    Arrays.sort(nanos);
    return new Load(nanos.length / seconds, nanos[nanos.length * 99 / 100] / 1e6);
  }
}
