package dev.boundpermit.core.internal.io;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Threads that keep no program alive, and inherit no thread locals from a request. */
public final class DaemonThreads {
  private DaemonThreads() {}

  public static ThreadFactory named(String job) {
    return work -> {
      Thread thread = new Thread(null, work, "boundpermit-" + job, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }

  public static void start(String job, Runnable work) {
    named(job).newThread(work).start();
  }

  public static void later(String job, Duration delay, Runnable work) {
    CompletableFuture.delayedExecutor(
            delay.toMillis(), TimeUnit.MILLISECONDS, due -> start(job, due))
        .execute(work);
  }
}
