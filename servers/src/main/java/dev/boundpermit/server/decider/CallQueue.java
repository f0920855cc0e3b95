package dev.boundpermit.server.decider;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Runs calls when their callers' shares of threads and memory allow. The others wait with no
 * thread, each caller's in order, and the callers take turns. Since a call keeps its thread while
 * it waits for the database, this also limits how much of one caller's work can be ahead of
 * another's there.
 */
final class CallQueue {
  private final FairShare threads;
  private final FairShare memory;
  private final Duration longestWait;

  /** By caller, the one whose turn is next first. Also the lock. */
  private final Map<String, Queue<Waiting>> waiting = new LinkedHashMap<>();

  private record Waiting(
      FairShare.Claim thread, FairShare.Claim memory, long bytes, CompletableFuture<Boolean> turn) {
    boolean take() {
      if (thread.resize(1) == null && memory.resize(bytes) == null) {
        return true;
      }
      release();
      return false;
    }

    void release() {
      thread.close();
      memory.close();
    }
  }

  CallQueue(FairShare threads, FairShare memory, Duration longestWait) {
    this.threads = threads;
    this.memory = memory;
    this.longestWait = longestWait;
  }

  /**
   * Returns what the work returns. It fails with a {@link Problem}, and the work never runs, if
   * that needs more memory than a caller may have or its turn does not come in time.
   */
  <T> CompletableFuture<T> submit(String caller, long bytes, Executor executor, Supplier<T> work) {
    if (bytes > memory.share()) {
      return CompletableFuture.failedFuture(Problem.of(UnreadableRequest.TOO_COSTLY));
    }
    Waiting call =
        new Waiting(threads.claim(caller), memory.claim(caller), bytes, new CompletableFuture<>());
    CompletableFuture<T> result =
        call.turn()
            .handleAsync(
                (unused, tooLate) -> {
                  try {
                    if (tooLate != null) {
                      throw Problem.noTurn();
                    }
                    return work.get();
                  } finally {
                    end(caller, call);
                  }
                },
                executor);
    synchronized (waiting) {
      waiting.computeIfAbsent(caller, name -> new ArrayDeque<>()).add(call);
    }
    startNext();
    var unused = call.turn().orTimeout(longestWait.toNanos(), TimeUnit.NANOSECONDS);
    return result;
  }

  private void end(String caller, Waiting call) {
    synchronized (waiting) {
      Queue<Waiting> own = waiting.get(caller);
      if (call.turn().isCompletedExceptionally()
          && own != null
          && own.remove(call)
          && own.isEmpty()) {
        waiting.remove(caller);
      }
      call.release();
    }
    startNext();
  }

  private void startNext() {
    List<Waiting> started = new ArrayList<>();
    synchronized (waiting) {
      int before;
      do {
        before = started.size();
        for (String caller : List.copyOf(waiting.keySet())) {
          Queue<Waiting> own = requireNonNull(waiting.get(caller));
          if (own.element().take()) {
            started.add(own.remove());
            waiting.remove(caller);
            if (!own.isEmpty()) {
              waiting.put(caller, own);
            }
          }
        }
      } while (started.size() > before);
    }
    started.forEach(call -> call.turn().complete(true));
  }
}
