package dev.boundpermit.server.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.body.FairShare;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** A call has begun when it is handed to the executor, and ends when the test runs it. */
class CallQueueTest {
  private final BlockingQueue<Runnable> begun = new LinkedBlockingQueue<>();
  private final List<String> ran = new ArrayList<>();
  private CallQueue queue = queue(5, Duration.ofHours(1));

  @Test
  void aCallerPastItsThreadsWaitsAndAnotherDoesNot() {
    submit("a", 0, 10);
    assertThat(begun).hasSize(2);
    submit("b", 0, 1);
    runAll();
    assertThat(ran).hasSize(11).startsWith("a", "a", "b");
  }

  @Test
  void callersTakeTurnsWhenAllThreadsAreInUse() {
    queue = queue(2, Duration.ofHours(1));
    submit("a", 0, 4);
    submit("b", 0, 2);
    submit("c", 0, 2);
    runAll();
    assertThat(ran).containsExactly("a", "a", "b", "c", "a", "b", "c", "a");
  }

  @Test
  void callsThatEachTakeAWholeShareOfMemoryRunOneByOne() {
    submit("a", 400, 3);
    assertThat(begun).hasSize(1);
    runAll();
    assertThat(ran).hasSize(3);
  }

  @Test
  void aCallThatCouldNeverRunGets413() {
    assertThat(status(queue.submit("a", 401, begun::add, () -> ran.add("a")))).isEqualTo(413);
  }

  @Test
  void aCallWhoseTurnDoesNotComeNeverRuns() throws InterruptedException {
    queue = queue(5, Duration.ofMillis(1));
    submit("a", 400, 1);
    Runnable first = begun.remove();
    CompletableFuture<Boolean> late = queue.submit("a", 1, begun::add, () -> ran.add("late"));
    begun.take().run();
    assertThat(status(late)).isEqualTo(503);
    first.run();
    submit("a", 400, 1);
    runAll();
    assertThat(ran).containsExactly("a", "a");
  }

  private static CallQueue queue(int threads, Duration longestWait) {
    return new CallQueue(new FairShare(threads), new FairShare(1000), longestWait);
  }

  private void submit(String caller, long bytes, int calls) {
    for (int i = 0; i < calls; i++) {
      var unused = queue.submit(caller, bytes, begun::add, () -> ran.add(caller));
    }
  }

  private void runAll() {
    while (!begun.isEmpty()) {
      begun.remove().run();
    }
  }

  private static int status(CompletableFuture<?> failed) {
    return failed
        .handle(
            (result, failure) ->
                (Problem) (failure instanceof Problem ? failure : failure.getCause()))
        .join()
        .status;
  }
}
