package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.server.studio.store.DayTotal;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.store.IndexFollower;
import dev.boundpermit.server.studio.store.IndexedDecision;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** The Studio's tables in PostgreSQL, where several Studios share them. */
@NeedsServers
class StudioStoreTest {
  private static final int STUDIOS = 4;
  private static final Clock CLOCK =
      Clock.fixed(Instant.parse("2027-03-10T12:00:00Z"), ZoneOffset.UTC);
  private static final String POLICIES =
      "policies: [{action_type: pay, tier: 1, dry_run: false, no_undo: paid, cost_param: amount, bounds: {required: [amount]}}]";

  private static <T> List<T> inEachStudio(Callable<T> work) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(STUDIOS);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(Collections.nCopies(STUDIOS, work))) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void studiosThatStartTogetherCountEachRowOnceAndOnlyOneSavesADraft() throws Exception {
    try (PostgresServer server = PostgresServer.started()) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setURL(server.url());
      try (Decider decider =
          Decider.builder().clock(CLOCK).policies(PolicySet.parse(POLICIES)).postgres(source)) {
        Caller agent = Caller.named("agent");
        ActionRequest.Builder payment =
            ActionRequest.builder("pay").params(Map.of("amount", "2.50"));
        long released = decider.decide(agent, payment.build()).id();
        long kept =
            decider
                .decide(agent, ActionRequest.builder("pay").params(Map.of("amount", 4)).build())
                .id();
        decider.decide(agent, ActionRequest.builder("odd\0type").build());
        decider.release(released, Actor.named("operator"), false);

        List<Long> rowsLeft =
            inEachStudio(
                () -> {
                  try (StudioDatabase own = StudioDatabase.postgres(source);
                      IndexFollower follower = new IndexFollower(decider, own)) {
                    return follower.catchUp();
                  }
                });

        assertThat(rowsLeft).containsOnly(0L);
        try (StudioDatabase database = StudioDatabase.postgres(source)) {
          DecisionIndex index = new DecisionIndex(database);
          LocalDate today = LocalDate.now(CLOCK);
          assertThat(index.days(today, today))
              .contains(new DayTotal(today, "agent", "EUR", 2, 0, 0, new BigDecimal("4.00")));
          assertThat(index.undeclared(9))
              .extracting(DecisionIndex.Undeclared::requests)
              .containsExactly(1L);
          assertThat(
                  index.latest(
                      Map.of(DecisionIndex.Column.OUTCOME, "AWAITED"),
                      CLOCK.instant(),
                      CLOCK.instant().plusSeconds(1),
                      Long.MAX_VALUE,
                      9))
              .extracting(IndexedDecision::id)
              .containsExactly(kept);
          Drafts drafts = new Drafts(database, CLOCK);
          Draft read = drafts.latest(drafts.create("name", "base", "first", "a")).orElseThrow();
          assertThat(inEachStudio(() -> drafts.save(read, "base", "second", "b")))
              .containsOnlyOnce(true);
          assertThat(drafts.list()).extracting(Draft::revision).containsExactly(2L);
        }
      }
    }
  }
}
