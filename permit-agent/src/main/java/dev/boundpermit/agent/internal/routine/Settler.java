package dev.boundpermit.agent.internal.routine;

import dev.boundpermit.agent.internal.journal.Journal;
import dev.boundpermit.core.internal.io.DaemonThreads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Works in the background on the calls that a crash has cut off, and on those that are due. */
public final class Settler implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final int THREADS = 8;
  private static final int MOST_DUE_AT_ONCE = 256;
  private static final long LOOK_MILLIS = 500;
  private static final long PURGE_MILLIS = 10_000;

  private final Journal journal;
  private final Routine routine;
  private final Set<String> queued = ConcurrentHashMap.newKeySet();
  private final AtomicLong nextLogAt = new AtomicLong(System.nanoTime());
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("journal"));
  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          DaemonThreads.named("settle"),
          new ThreadPoolExecutor.DiscardPolicy());

  @SuppressWarnings("FutureReturnValueIgnored") // The tasks log their own failures.
  public Settler(Journal journal, Routine routine) {
    this.journal = journal;
    this.routine = routine;
    workers.allowCoreThreadTimeOut(true);
    timer.scheduleWithFixedDelay(() -> logged(this::look), 0, LOOK_MILLIS, TimeUnit.MILLISECONDS);
    timer.scheduleWithFixedDelay(
        () -> logged(journal::deleteExpired), 0, PURGE_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void look() {
    for (String id : journal.unattended(MOST_DUE_AT_ONCE)) {
      if (queued.add(id)) {
        workers.execute(
            () -> {
              try {
                logged(() -> routine.settle(id));
              } finally {
                queued.remove(id);
              }
            });
      }
    }
  }

  /** Logs one failure a minute, since a broken journal would fail twice a second. */
  private void logged(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      long now = System.nanoTime();
      long due = nextLogAt.get();
      if (!timer.isShutdown()
          && now - due >= 0
          && nextLogAt.compareAndSet(due, now + TimeUnit.MINUTES.toNanos(1))) {
        LOG.log(System.Logger.Level.ERROR, "the agent could not settle its calls", e);
      }
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    workers.shutdownNow();
  }
}
