package dev.boundpermit.verifier.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BatchQueueTest {
  private final Semaphore entered = new Semaphore(0);
  private final Semaphore mayClaim = new Semaphore(0);
  private final Semaphore mayCommit = new Semaphore(0);
  private final BlockingQueue<List<String>> sent = new LinkedBlockingQueue<>();
  private volatile RuntimeException failure;
  private final BatchQueue queue = new BatchQueue(this::database, 1);

  @Test
  void callsThatWaitTogetherShareABatchAndAreAnsweredOnlyAfterItsCommit() throws Exception {
    var first = add("a", 0);
    mayClaim.release();
    assertThat(sent.take()).containsExactly("a");
    var second = add("b", 0);
    var third = add("alone", 0);

    assertThat(first).isNotDone();
    mayCommit.release();
    assertThat(first.join()).contains(true);
    mayClaim.release();
    assertThat(sent.take()).containsExactly("b", "alone");
    assertThat(second).isNotDone();
    mayCommit.release();

    assertThat(second.join()).contains(true);
    assertThat(third.join()).isEmpty();
  }

  @Test
  void aCallCanBeWithdrawnUntilTheDatabaseTakesItAndNoLonger() throws Exception {
    var early = add("a", 0);
    entered.acquire();
    var queued = add("b", 0);
    var kept = add("c", 0);

    assertThat(early.cancel(false)).isTrue();
    assertThat(queued.cancel(false)).isTrue();
    mayClaim.release();
    assertThat(sent.take()).containsExactly("c");
    assertThat(kept.cancel(false)).isFalse();
    mayCommit.release();

    assertThat(kept.join()).contains(true);
  }

  @Test
  void aFailedCommitFailsItsOwnCallsAndNoLaterOne() throws Exception {
    failure = new ConsumeStoreException("the disk is full");
    var failed = add("a", 0);
    mayClaim.release();
    sent.take();
    var later = add("b", 0);
    mayCommit.release();

    assertThatThrownBy(failed::join).hasCause(failure);
    failure = null;
    mayClaim.release();
    mayCommit.release();
    assertThat(later.join()).contains(true);
  }

  @Test
  void aBatchIsBoundedInCallsAndInBytes() throws Exception {
    for (int i = 0; i < 129; i++) {
      var unused = add("small", 0);
    }
    for (int i = 0; i < 3; i++) {
      var unused = add("large", 400_000);
    }
    mayClaim.release(3);
    mayCommit.release(3);

    assertThat(sent.take()).hasSize(128);
    assertThat(sent.take()).containsExactly("small", "large", "large");
    assertThat(sent.take()).containsExactly("large");
  }

  @Test
  void aBatchThatHangsDoesNotStopTheNextWhereSeveralMayBeUnderWay() throws Exception {
    BatchQueue two = new BatchQueue(this::database, 2);
    mayClaim.release(3);
    for (String key : List.of("a", "b")) {
      var unused = two.add(call(key, 0));
      assertThat(sent.take()).containsExactly(key);
    }
    var third = two.add(call("c", 0));

    assertThat(third.cancel(false)).isTrue();
    mayCommit.release(2);
  }

  private CompletableFuture<Optional<Boolean>> add(String key, int bytes) {
    return queue.add(call(key, bytes));
  }

  private static Batch.Complete call(String key, int bytes) {
    return new Batch.Complete(key, Completion.effected("t", Response.of(200, new byte[bytes])));
  }

  private void database(Supplier<Batch> batch) {
    entered.release();
    mayClaim.acquireUninterruptibly();
    batch.get().completes().forEach(call -> call.result = call.key.equals("alone") ? null : true);
    sent.add(batch.get().completes().stream().map(call -> call.key).toList());
    mayCommit.acquireUninterruptibly();
    if (failure != null) {
      throw failure;
    }
  }
}
