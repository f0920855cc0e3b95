package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.testing.InterceptedStore;
import dev.boundpermit.verifier.testing.TestVerifiers;
import dev.boundpermit.verifier.trust.Trust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * Nodes with clocks that jump both ways share a store, while threads present, complete and purge.
 */
class AtMostOnceTest {
  private static final int PERMITS = 3;
  private static final Trust TRUST = Trust.parseJson(JsonTrees.write(Baseline.trust()));

  enum Kind {
    PRESENT_AND_COMPLETE,
    PRESENT_AND_LEAVE_OPEN,
    /** The clock is read, and then every record that is due is purged, before the reservation. */
    PRESENT_ACROSS_A_PURGE,
    PURGE
  }

  record Move(Kind kind, int permit, long clock) {}

  @Provide
  Arbitrary<List<List<Move>>> threads() {
    Arbitrary<Long> clocks =
        Arbitraries.oneOf(
            Arbitraries.longs().between(0, 120),
            Arbitraries.of(-100L, 120L, 121L, 150L, 181L, 1_000_000L));
    return Combinators.combine(
            Arbitraries.of(Kind.class), Arbitraries.integers().between(0, PERMITS - 1), clocks)
        .as(Move::new)
        .list()
        .ofMinSize(3)
        .ofMaxSize(10)
        .list()
        .ofMinSize(1)
        .ofMaxSize(4);
  }

  @Property(seed = "13", tries = 150)
  void inMemory(@ForAll("threads") List<List<Move>> threads) throws Exception {
    run(threads, List.of(MemoryConsumeStore.create()));
  }

  @Property(seed = "13", tries = 40)
  void inSqliteThroughTwoConnections(@ForAll("threads") List<List<Move>> threads) throws Exception {
    Path file = Files.createTempFile("permits", ".db");
    JdbcConsumeStore.Builder settings =
        JdbcConsumeStore.builder().retention(Duration.ZERO).timeout(Duration.ofMinutes(1));
    try (JdbcConsumeStore one = settings.sqlite(file);
        JdbcConsumeStore other = settings.sqlite(file)) {
      run(threads, List.of(one, other));
    } finally {
      Files.delete(file);
    }
  }

  private static void run(List<List<Move>> threads, List<ConsumeStore> stores) throws Exception {
    Queue<String> verified = new ConcurrentLinkedQueue<>();
    CyclicBarrier start = new CyclicBarrier(threads.size());
    List<Callable<Boolean>> tasks = new ArrayList<>();
    for (List<Move> moves : threads) {
      ConsumeStore store = stores.get(tasks.size() % stores.size());
      tasks.add(
          () -> {
            start.await();
            moves.forEach(move -> play(move, store, verified));
            return true;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads.size());
    try {
      for (Future<Boolean> done : pool.invokeAll(tasks)) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
    // Whatever happened, each permit is presented once more, at a time when it is alive.
    IntStream.range(0, PERMITS)
        .forEach(
            permit ->
                play(new Move(Kind.PRESENT_AND_COMPLETE, permit, 5), stores.get(0), verified));
    assertThat(verified).isNotEmpty().doesNotHaveDuplicates();
  }

  private static void play(Move move, ConsumeStore store, Queue<String> verified) {
    long now = IAT + move.clock();
    if (move.kind() == Kind.PURGE) {
      store.purge(Instant.ofEpochSecond(now));
      return;
    }
    Request request =
        new RequestDraft("permit " + move.permit())
            .claim("exp", EXP + 30L * move.permit())
            .at(now)
            .wire()
            .request();
    ConsumeStore used =
        move.kind() == Kind.PRESENT_ACROSS_A_PURGE
            ? new InterceptedStore(
                store, reservation -> store.purge(Instant.ofEpochSecond(now + 1000)))
            : store;
    Verdict verdict =
        PermitVerifier.builder()
            .trust(TRUST)
            .store(used)
            .clock(TestVerifiers.clockAt(now))
            .build()
            .verify(request);
    assertThat(verdict).isNotInstanceOf(CouldNotCheck.class);
    if (verdict instanceof Verified granted) {
      verified.add(granted.permit().id());
      if (move.kind() != Kind.PRESENT_AND_LEAVE_OPEN) {
        granted.effected("t", Response.json(201, "{}"));
      }
    }
  }
}
