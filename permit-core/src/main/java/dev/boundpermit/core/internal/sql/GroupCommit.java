package dev.boundpermit.core.internal.sql;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the work of many callers share one transaction, and so one sync. Each is answered only after
 * the commit, and one that fails takes no other with it. The thread ends when it is idle.
 */
public final class GroupCommit {
  /** Bounds how long other processes wait for the database. */
  private static final int MOST_IN_A_GROUP = 128;

  /** The same for slow work, such as that which waits for a signer. */
  private static final long LONGEST_GROUP_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Runs work in a transaction, and commits it durably or throws. */
  public interface Transactions {
    void commit(SqlOperation<?> work) throws SQLException;

    /**
     * Tells whether a failure outside every operation has surely rolled the transaction back, and
     * may be the fault of just one of them. Each is then run in a transaction of its own.
     */
    default boolean mayBeOfOneOperation(Throwable failure) {
      return false;
    }
  }

  private static final class Job<T> {
    final SqlOperation<T> work;
    final CompletableFuture<T> answer = new CompletableFuture<>();
    @Nullable T result;

    /** Goes to the writer when it has the database, or to a caller who withdraws before that. */
    final AtomicBoolean claimed = new AtomicBoolean();

    private boolean started;

    Job(SqlOperation<T> work) {
      this.work = work;
    }

    void run(Sql sql) throws SQLException {
      started = started || claimed.compareAndSet(false, true);
      if (started) {
        result = work.run(sql);
      }
    }

    void committed() {
      answer.complete(result);
    }
  }

  private final Transactions transactions;
  private final Duration timeout;
  private final LongSupplier nanoTime;
  private final Deque<Job<?>> waiting = new ConcurrentLinkedDeque<>();
  private final AtomicBoolean called = new AtomicBoolean();
  private final Executor writer =
      new ThreadPoolExecutor(
          0, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), DaemonThreads.named("commit"));
  private volatile boolean busy;

  /** An operation whose turn has not come within the timeout fails, and is never run. */
  public GroupCommit(Transactions transactions, Duration timeout) {
    this(transactions, timeout, System::nanoTime);
  }

  public GroupCommit(Transactions transactions, Duration timeout, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.transactions = transactions;
    this.timeout = timeout;
  }

  /** An interrupt does not end the wait: a thread that is being stopped must store what it did. */
  public <T> T run(SqlOperation<T> work) throws SQLException {
    return run(work, false);
  }

  /** The same, but an interrupt during the wait withdraws work that has not started. */
  public <T> T runUnlessInterrupted(SqlOperation<T> work) throws SQLException {
    return run(work, !Thread.currentThread().isInterrupted());
  }

  private <T> T run(SqlOperation<T> work, boolean withdrawable) throws SQLException {
    Job<T> job = new Job<>(work);
    waiting.add(job);
    if (called.compareAndSet(false, true)) {
      writer.execute(this::write);
    }
    try {
      while (true) {
        try {
          return withdrawable
              ? job.answer.get(timeout.toNanos(), TimeUnit.NANOSECONDS)
              : Uninterruptibles.uninterruptibly(job.answer, timeout);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          if (job.claimed.compareAndSet(false, true)) {
            waiting.remove(job);
            throw new SQLException("nobody waits for it any more", e);
          }
          withdrawable = false;
        } catch (TimeoutException e) {
          if (!busy) {
            writer.execute(this::write); // Its thread may have failed to start.
          } else if (waiting.remove(job)) {
            throw new SQLException(
                "other threads kept it busy for " + timeout.toMillis() + " ms", e);
          }
        }
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof SQLException known ? known : new SQLException(e.getCause());
    }
  }

  private void write() {
    called.set(false);
    List<Job<?>> group = new ArrayList<>();
    do {
      group.clear();
      for (Job<?> job; group.size() < MOST_IN_A_GROUP && (job = waiting.poll()) != null; ) {
        group.add(job);
      }
      busy = !group.isEmpty();
      // The others wait again at the front, where their callers can still give up.
      int answered = busy ? answer(group) : 0;
      for (int i = group.size() - 1; i >= answered; i--) {
        waiting.addFirst(group.get(i));
      }
    } while (busy);
  }

  /**
   * Answers some jobs from the front, and returns how many. A job is told of its own failure only
   * when it ran first, on nothing but committed data. Savepoints would slow every group down.
   */
  private int answer(List<Job<?>> jobs) {
    int[] running = {-1};
    int[] ran = {0};
    try {
      transactions.commit(
          sql -> {
            long start = nanoTime.getAsLong();
            running[0] = 0;
            do {
              jobs.get(running[0]).run(sql);
            } while (++running[0] < jobs.size()
                && nanoTime.getAsLong() - start < LONGEST_GROUP_NANOS);
            ran[0] = running[0];
            running[0] = -1;
            return true;
          });
    } catch (SQLException | RuntimeException | Error e) {
      if (running[0] > 0) {
        return answer(jobs.subList(0, running[0]));
      }
      boolean isOfOne = running[0] == 0 || (ran[0] > 0 && transactions.mayBeOfOneOperation(e));
      if (isOfOne && ran[0] > 1) {
        int answered = 0;
        while (answered < ran[0]) {
          answered += answer(List.of(jobs.get(answered)));
        }
        return answered;
      }
      List<Job<?>> failed = isOfOne ? jobs.subList(0, 1) : jobs;
      failed.forEach(job -> job.answer.completeExceptionally(e));
      return failed.size();
    }
    jobs.subList(0, ran[0]).forEach(Job::committed);
    return ran[0];
  }
}
