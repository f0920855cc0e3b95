package dev.boundpermit.verifier.internal.store;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Sends calls to a database in batches. A call goes at once while fewer batches are under way than
 * the database takes, and otherwise with all that are waiting when one ends. So no call ever waits
 * for others to arrive. Thread-safe. Idle threads end by themselves.
 */
final class BatchQueue {
  /** These bound how long other processes wait for the database, and a request's size. */
  private static final int MOST_CALLS = 128;

  private static final int MOST_BYTES = 1024 * 1024;

  /** A call's answer. Its caller can withdraw it, by cancelling, until a batch has claimed it. */
  private final class Answer<T> extends CompletableFuture<Optional<T>> {
    private final Batch.Call<T> call;
    private final AtomicBoolean isClaimed = new AtomicBoolean();

    Answer(Batch.Call<T> call) {
      this.call = call;
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
      if (isClaimed.getAndSet(true)) {
        return false;
      }
      synchronized (waiting) {
        waiting.remove(this);
      }
      return super.cancel(false);
    }

    void committed() {
      complete(Optional.ofNullable(call.result));
    }
  }

  private final Consumer<Supplier<Batch>> database;
  private final int mostUnderWay;
  private final Executor threads;

  /** Also the lock for {@link #underWay}. */
  private final Deque<Answer<?>> waiting = new ArrayDeque<>();

  private int underWay;

  /**
   * @param database does what {@link DurableRecords#send} says
   */
  BatchQueue(Consumer<Supplier<Batch>> database, int mostUnderWay) {
    this.database = database;
    this.mostUnderWay = mostUnderWay;
    threads =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            DaemonThreads.named("batch"));
  }

  /** The answer is empty if the call must be made again alone. */
  <T> CompletableFuture<Optional<T>> add(Batch.Call<T> call) {
    Answer<T> answer = new Answer<>(call);
    synchronized (waiting) {
      waiting.add(answer);
      if (underWay == mostUnderWay) {
        return answer;
      }
      underWay++;
    }
    try {
      threads.execute(this::sendAll);
    } catch (OutOfMemoryError noThread) {
      sendNone(noThread);
    }
    return answer;
  }

  private void sendAll() {
    List<Answer<?>> answers = List.of();
    try {
      while (true) {
        answers = new ArrayList<>();
        synchronized (waiting) {
          if (waiting.isEmpty()) {
            underWay--;
            return;
          }
          moveInto(answers);
        }
        send(answers);
      }
    } catch (OutOfMemoryError e) {
      sendNone(e);
      answers.forEach(answer -> answer.completeExceptionally(e));
    }
  }

  /** Gives up a batch's place, so that later calls can be sent, and fails those that wait. */
  private void sendNone(Throwable failure) {
    List<Answer<?>> answers;
    synchronized (waiting) {
      underWay--;
      answers = List.copyOf(waiting);
      waiting.clear();
    }
    answers.forEach(answer -> answer.completeExceptionally(failure));
  }

  private void send(List<Answer<?>> answers) {
    List<Batch> claimed = new ArrayList<>(1);
    try {
      database.accept(
          () -> {
            if (claimed.isEmpty()) {
              claimed.add(claim(answers));
            }
            return claimed.get(0);
          });
    } catch (RuntimeException | Error e) {
      answers.forEach(answer -> answer.completeExceptionally(e));
      return;
    }
    answers.forEach(Answer::committed);
  }

  /** Adds the calls that have come meanwhile, and leaves out those that were withdrawn. */
  private Batch claim(List<Answer<?>> answers) {
    synchronized (waiting) {
      moveInto(answers);
    }
    answers.removeIf(answer -> answer.isClaimed.getAndSet(true));
    Batch batch = new Batch(new ArrayList<>(), new ArrayList<>());
    for (Answer<?> answer : answers) {
      if (answer.call instanceof Batch.Reserve reserve) {
        batch.reserves().add(reserve);
      } else {
        batch.completes().add((Batch.Complete) answer.call);
      }
    }
    return batch;
  }

  private void moveInto(List<Answer<?>> answers) {
    long bytes = 0;
    for (Answer<?> answer : answers) {
      bytes += bytesOf(answer);
    }
    while (!waiting.isEmpty() && answers.size() < MOST_CALLS && bytes < MOST_BYTES) {
      bytes += bytesOf(waiting.element());
      answers.add(waiting.remove());
    }
  }

  private static int bytesOf(Answer<?> answer) {
    return answer.call instanceof Batch.Complete complete ? complete.encoded.length : 0;
  }
}
