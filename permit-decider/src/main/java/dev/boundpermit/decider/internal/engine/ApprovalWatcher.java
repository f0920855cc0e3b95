package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.ProposalTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;

/**
 * Waits for proposals to be answered. Another process may give the answer, so this polls the
 * database. One query serves all waiters, and polling stops when there are none. Thread-safe.
 */
public final class ApprovalWatcher<T> {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private record Waiter<T>(
      long id,
      long startNanos,
      Duration timeout,
      LongFunction<T> read,
      CompletableFuture<T> answer) {
    boolean hasTimedOut() {
      return Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) >= 0;
    }
  }

  private final DeciderStore store;
  private final Set<Waiter<T>> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  public ApprovalWatcher(DeciderStore store) {
    this.store = store;
  }

  public CompletableFuture<T> watch(long id, Duration timeout, LongFunction<T> read) {
    Waiter<T> waiter =
        new Waiter<>(id, System.nanoTime(), timeout, read, new CompletableFuture<>());
    waiters.add(waiter);
    schedule();
    return waiter.answer();
  }

  private void schedule() {
    if (!waiters.isEmpty() && scheduled.compareAndSet(false, true)) {
      DaemonThreads.later("approvals", INTERVAL, this::poll);
    }
  }

  private void poll() {
    List<Waiter<T>> waiting = List.copyOf(waiters);
    try {
      answer(waiting);
    } catch (RuntimeException e) {
      waiting.forEach(waiter -> waiter.answer().completeExceptionally(e));
    } finally {
      waiters.removeIf(waiter -> waiter.answer().isDone());
      scheduled.set(false);
      schedule();
    }
  }

  private void answer(List<Waiter<T>> waiting) {
    LongSummaryStatistics ids = waiting.stream().mapToLong(Waiter::id).summaryStatistics();
    Set<Long> pending =
        new HashSet<>(
            store.read(
                transaction ->
                    new ProposalTable(transaction)
                        .pending(ids.getMin(), ids.getMax() + 1, Integer.MAX_VALUE)));
    Map<Long, T> read = new HashMap<>();
    for (Waiter<T> waiter : waiting) {
      if (!pending.contains(waiter.id()) || waiter.hasTimedOut()) {
        waiter.answer().complete(read.computeIfAbsent(waiter.id(), waiter.read()::apply));
      }
    }
  }
}
