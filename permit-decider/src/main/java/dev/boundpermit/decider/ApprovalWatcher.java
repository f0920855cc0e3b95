package dev.boundpermit.decider;

import dev.boundpermit.core.internal.io.DaemonThreads;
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
 * Waits for answers to proposals. They may be given by another process, so it asks the database,
 * with one query for all who wait, and only while somebody does. Thread-safe.
 */
final class ApprovalWatcher {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private record Waiter(
      long id,
      long startNanos,
      Duration timeout,
      LongFunction<Approval> read,
      CompletableFuture<Approval> answer) {
    boolean hasTimedOut() {
      return Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) >= 0;
    }
  }

  private final Books books;
  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  ApprovalWatcher(Books books) {
    this.books = books;
  }

  CompletableFuture<Approval> watch(long id, Duration timeout, LongFunction<Approval> read) {
    Waiter waiter = new Waiter(id, System.nanoTime(), timeout, read, new CompletableFuture<>());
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
    List<Waiter> waiting = List.copyOf(waiters);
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

  private void answer(List<Waiter> waiting) {
    LongSummaryStatistics ids = waiting.stream().mapToLong(Waiter::id).summaryStatistics();
    Set<Long> pending =
        new HashSet<>(
            books.read(
                book ->
                    new Proposals(book)
                        .pending(ids.getMin(), ids.getMax() + 1, Integer.MAX_VALUE)));
    Map<Long, Approval> read = new HashMap<>();
    for (Waiter waiter : waiting) {
      if (!pending.contains(waiter.id()) || waiter.hasTimedOut()) {
        waiter.answer().complete(read.computeIfAbsent(waiter.id(), waiter.read()::apply));
      }
    }
  }
}
