package dev.boundpermit.benchmarks;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that share out some calls, each making its next as soon as the last has returned. */
final class Callers {
  interface Call {
    void make(int number) throws Exception;
  }

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(DaemonThreads.named("caller"));

  private Callers() {}

  static void run(int callers, int calls, Call call)
      throws InterruptedException, ExecutionException {
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> caller =
        () -> {
          for (int i = next.getAndIncrement(); i < calls; i = next.getAndIncrement()) {
            call.make(i);
          }
          return true;
        };
    for (Future<Boolean> done : THREADS.invokeAll(Collections.nCopies(callers, caller))) {
      var unused = done.get();
    }
  }
}
