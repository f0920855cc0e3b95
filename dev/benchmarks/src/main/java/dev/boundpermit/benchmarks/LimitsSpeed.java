package dev.boundpermit.benchmarks;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Principals;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.Agent;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** What limits for each agent and each customer cost, beside caps and as their counters grow. */
final class LimitsSpeed {
  private static final int CALLERS = 16;
  private static final int FEW_CUSTOMERS = 1000;
  private static final int MANY_CUSTOMERS = 100_000;

  /** With a row for its decision and one for its report, that makes ten rows a customer. */
  private static final int REFUNDS_OF_A_CUSTOMER = 5;

  private static final int REFUNDS_IN_A_BATCH = 500;

  /**
   * A customer comes back after this long. The limit of three is then just reached, and after the
   * fifth refund old counters are purged as fast as new ones are written.
   */
  private static final Duration BETWEEN_REFUNDS = Duration.ofDays(13);

  private static final String REFUNDS =
      """
      policies:
        - action_type: payments.refund
          tier: 2
          dry_run: false
          no_undo: a refund cannot be taken back
          callers: [support]
          bounds:
            required: [customer, /amount/value, /amount/currency]
            numeric: {/amount/value: {min: 0.01, max: 2000000}}
          cost: {at: /amount/value, currency_at: /amount/currency}
          limits:
            - {name: agent-day, per: [caller], window: day, amount: {USD: "10000.00", JPY: "1500000"}}
            - {name: customer, per: [/customer], window: 30d, calls: 3}
          approval:
            - when: {cost_above: {USD: "200.00", JPY: "30000"}}
            - when: {cost_above: {USD: "5000.00", JPY: "750000"}}
              count: 2
              from: finance
              expires: 24h
      """;

  private LimitsSpeed() {}

  static void run(Path folder) throws Exception {
    run(folder, MANY_CUSTOMERS, 15);
  }

  static void run(Path folder, int manyCustomers, int rounds) throws Exception {
    try (Decider caps = settings(DeciderSpeed.POLICIES).sqlite(folder.resolve("caps.db"));
        Refunds refunds = new Refunds(folder.resolve("limits.db"), FEW_CUSTOMERS)) {
      Ratio.byTurns(
              () ->
                  Callers.run(CALLERS, REFUNDS_IN_A_BATCH, i -> DeciderSpeed.decideAndReport(caps)),
              () -> refunds.batch(CALLERS),
              rounds / 2.0,
              rounds)
          .atMost(1.3, "decide and report, 16 callers: the policy for refunds over three caps");
    }

    try (Refunds many = new Refunds(folder.resolve("many.db"), manyCustomers)) {
      // More callers share each commit, which only shortens the wait for the ledger to fill.
      Ratio.times(
              manyCustomers * REFUNDS_OF_A_CUSTOMER / REFUNDS_IN_A_BATCH,
              () -> many.batch(8 * CALLERS))
          .run();
      double[] ratios = new double[rounds];
      for (int round = 0; round < rounds; round++) {
        try (Refunds few = new Refunds(folder.resolve(round + ".db"), FEW_CUSTOMERS)) {
          few.batch(CALLERS);
          ratios[round] =
              Ratio.nanos(Ratio.times(4, () -> many.batch(CALLERS)))
                  / Ratio.nanos(Ratio.times(4, () -> few.batch(CALLERS)));
        }
      }
      Ratio.of(ratios)
          .atMost(
              1.5,
              "the policy for refunds: 100,000 customers and a million rows over a thousand of each");
      Ratio.of(many.counters() / (double) manyCustomers)
          .show("counters stored for each of those customers");
      many.expireAndPurge();
      Ratio.of((double) many.counters())
          .atMost(0, "counters left once all have expired and been purged");
    }
  }

  private static Decider.Builder settings(String policies) {
    return Decider.builder()
        .policies(PolicySet.parse(policies))
        .issuer(Agent.ISSUER)
        .rateLimit(Long.MAX_VALUE);
  }

  /** A decider whose agents refund their customers in turn, on a clock that runs fast. */
  private static final class Refunds implements AutoCloseable {
    private final Path file;
    private final int customers;
    private final Decider decider;
    private final List<Caller> agents = new ArrayList<>();
    private final AtomicReference<Instant> now =
        new AtomicReference<>(Instant.parse("2027-01-01T00:00:00Z"));
    private int done;

    Refunds(Path file, int customers) {
      this.file = file;
      this.customers = customers;
      // Each reading is a millisecond later, since real decisions do not share one time.
      InstantSource clock = () -> now.updateAndGet(before -> before.plusMillis(1));
      decider = settings(REFUNDS).clock(clock.withZone(ZoneOffset.UTC)).sqlite(file);
      Principals principals = decider.principals();
      Principal.Settings support = Principal.Settings.of(Role.DECIDE).inGroups(List.of("support"));
      for (int i = 0; i < CALLERS; i++) {
        String key = principals.add("agent-" + i, support, Actor.named("operator"));
        agents.add(principals.authenticate(key).orElseThrow().caller());
      }
    }

    /** The clock jumps only between batches, so that no report is late. */
    void batch(int callers) throws Exception {
      int first = done;
      Callers.run(callers, REFUNDS_IN_A_BATCH, i -> refund(first + i));
      done += REFUNDS_IN_A_BATCH;
      advance(BETWEEN_REFUNDS.multipliedBy(REFUNDS_IN_A_BATCH).dividedBy(customers));
    }

    private void refund(int number) {
      Caller agent = agents.get(number % CALLERS);
      // Reversing the bits scatters one customer after another over the whole index.
      Decision decision =
          decider.decide(
              agent, request("c-" + Integer.toHexString(Integer.reverse(number % customers))));
      if (decision.kind() != Decision.Kind.PERMITTED) {
        throw new IllegalStateException("a refund was not permitted: " + decision.detail());
      }
      decider.report(agent, Report.of(decision.id(), Report.Outcome.SUCCESS));
    }

    private static ActionRequest request(String customer) {
      return ActionRequest.builder("payments.refund")
          .params(
              Map.of("customer", customer, "amount", Map.of("value", "12.50", "currency", "USD")))
          .build();
    }

    /** A purge waits for 1,000 later rows. Denials write those, and add no counter. */
    void expireAndPurge() throws Exception {
      advance(Duration.ofDays(63));
      Callers.run(CALLERS, 1001, i -> decider.decide(Caller.named("stranger"), request("c-0")));
      decider.settleOverdue();
    }

    long counters() throws SQLException {
      try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file)) {
        return Sql.on(connection)
            .first("SELECT count(*) FROM boundpermit_limit_counter", row -> row.getLong(1))
            .orElseThrow();
      }
    }

    private void advance(Duration time) {
      now.updateAndGet(before -> before.plus(time));
    }

    @Override
    public void close() {
      decider.close();
    }
  }
}
