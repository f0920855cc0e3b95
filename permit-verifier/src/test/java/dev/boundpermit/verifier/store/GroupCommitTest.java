package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.sql.GroupCommit;
import dev.boundpermit.core.internal.sql.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final ExecutorService callers = Executors.newCachedThreadPool();
  private final Semaphore mayCommit = new Semaphore(0);
  private final AtomicInteger commits = new AtomicInteger();
  private final AtomicBoolean diskFails = new AtomicBoolean();
  private final List<Thread> waiting = new CopyOnWriteArrayList<>();
  private final AtomicLong now = new AtomicLong();
  private final AtomicLong nanosPerWork = new AtomicLong();
  private Connection connection;
  private GroupCommit group;

  /** The first transaction is held at its commit, so that the others gather behind it. */
  @BeforeEach
  void holdOneCommit() throws SQLException {
    connection = DriverManager.getConnection("jdbc:sqlite::memory:");
    Sql sql = Sql.on(connection);
    sql.update("CREATE TABLE t (n PRIMARY KEY)");
    group =
        new GroupCommit(
            work -> {
              sql.update("BEGIN");
              try {
                var unused = work.run(sql);
                mayCommit.acquireUninterruptibly();
                if (commits.get() > 0 && diskFails.get()) {
                  throw new SQLException("the disk failed");
                }
              } catch (SQLException e) {
                sql.update("ROLLBACK");
                throw e;
              }
              sql.update("COMMIT");
              commits.incrementAndGet();
            },
            Duration.ofMinutes(1),
            () -> now.addAndGet(nanosPerWork.get()));
    var unused = insert(0);
    until(mayCommit::hasQueuedThreads);
  }

  @AfterEach
  void close() throws SQLException {
    callers.shutdown();
    connection.close();
  }

  @Test
  void callersShareOneCommitAndNoneIsAnsweredBeforeIt() {
    List<CompletableFuture<Integer>> answers =
        IntStream.rangeClosed(1, 20).mapToObj(this::insert).toList();
    mayCommit.release();
    until(() -> commits.get() == 1 && mayCommit.hasQueuedThreads());
    assertThat(answers).noneMatch(CompletableFuture::isDone);
    mayCommit.release();
    assertThat(answers).extracting(CompletableFuture::join).containsOnly(1);
    assertThat(commits).hasValue(2);
  }

  @Test
  void slowWorkGivesTheDatabaseUpAfterASecond() {
    nanosPerWork.set(Duration.ofMillis(400).toNanos());
    List<CompletableFuture<Integer>> answers =
        IntStream.rangeClosed(1, 9).mapToObj(this::insert).toList();
    mayCommit.release(100);
    assertThat(answers).extracting(CompletableFuture::join).containsOnly(1);
    assertThat(commits).hasValue(1 + 3);
  }

  @Test
  void workThatFailsTakesNoOtherWithIt() throws SQLException {
    List<CompletableFuture<Integer>> answers =
        Stream.of(1, 2, 0, 3, 2, 4).map(this::insert).toList();
    mayCommit.release(100);
    assertThat(answers.stream().map(answer -> answer.exceptionally(e -> 0).join()))
        .containsExactly(1, 1, 0, 1, 0, 1);
    assertThat(rows()).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void aCommitThatFailsFailsEveryCallerInIt() throws SQLException {
    List<CompletableFuture<Integer>> answers = Stream.of(1, 2, 3).map(this::insert).toList();
    diskFails.set(true);
    mayCommit.release(100);
    answers.forEach(
        answer -> assertThatThrownBy(answer::join).hasMessageContaining("the disk failed"));
    assertThat(rows()).containsExactly(0);
  }

  private List<Integer> rows() throws SQLException {
    return Sql.on(connection).list("SELECT n FROM t ORDER BY n", row -> row.getInt(1));
  }

  /** Returns once the caller waits, so that the order is known. */
  private CompletableFuture<Integer> insert(int n) {
    int place = waiting.size();
    CompletableFuture<Integer> answer =
        CompletableFuture.supplyAsync(
            () -> {
              waiting.add(Thread.currentThread());
              try {
                return group.run(sql -> sql.update("INSERT INTO t VALUES (?)", n));
              } catch (SQLException e) {
                throw new CompletionException(e);
              }
            },
            callers);
    until(
        () ->
            waiting.size() > place && waiting.get(place).getState() == Thread.State.TIMED_WAITING);
    return answer;
  }

  private static void until(BooleanSupplier holds) {
    Instant end = Instant.now().plusSeconds(60);
    while (!holds.getAsBoolean()) {
      assertThat(Instant.now()).isBefore(end);
      LockSupport.parkNanos(100_000);
    }
  }
}
