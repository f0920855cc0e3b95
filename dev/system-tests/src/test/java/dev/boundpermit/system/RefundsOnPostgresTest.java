package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Budgets;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.ChangeRequest;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.Role;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Limits, principals and quorums on PostgreSQL. The database sorts text for people: it ignores
 * punctuation and letter case at first, and reads digits as numbers.
 */
@NeedsServers
@Tag("once")
class RefundsOnPostgresTest {
  private static final Actor OPERATOR = Actor.named("operator");
  private static final String POLICIES =
      """
      policies:
        - action_type: refund
          tier: 2
          dry_run: false
          no_undo: a refund cannot be taken back
          callers: [support]
          bounds: {required: [customer, amount]}
          cost: {at: amount, currency: USD}
          limits:
            - {name: agent, per: [caller], window: day, amount: {USD: 2000}}
            - {name: customer, per: [/customer], window: 30d, amount: {USD: 300}}
          approval: [{when: {cost_above: {USD: 200}}, count: 2, from: finance}]
      """;

  @AutoClose private static PostgresServer server;

  private final HikariDataSource source = new HikariDataSource();
  private volatile Instant now = Instant.parse("2027-03-10T12:00:00Z");
  private Decider decider;
  private Caller agent;

  @BeforeAll
  static void start() throws IOException {
    server = PostgresServer.started();
  }

  @BeforeEach
  void open() throws SQLException {
    String database = "refunds_" + UUID.randomUUID().toString().replace("-", "");
    server.sql(
        "CREATE DATABASE "
            + database
            + " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-ka-shifted-kn'");
    source.setJdbcUrl(server.url().replace("/postgres?", '/' + database + '?'));
    source.setMaximumPoolSize(2);
    assertThat(query("SELECT ('a10' > 'B' OR 'a10' < 'a9')::text")).isEqualTo("false");
    InstantSource clock = () -> now;
    decider =
        Decider.builder()
            .clock(clock.withZone(ZoneOffset.UTC))
            .policies(PolicySet.parse(POLICIES))
            .postgres(source);
    agent = add("agent-1", Role.DECIDE, "support").caller();
  }

  @AfterEach
  void verifyAndClose() {
    try (source;
        Decider open = decider) {
      assertThat(LedgerVerifier.of(List.of()).verify(open.ledger()).fault()).isEmpty();
    }
  }

  @CanIgnoreReturnValue
  private Principal add(String name, Role role, String... groups) {
    String key =
        decider
            .principals()
            .add(name, Principal.Settings.of(role).inGroups(List.of(groups)), OPERATOR);
    return decider.principals().authenticate(key).orElseThrow();
  }

  private static ActionRequest.Builder request(String customer, int amount) {
    return ActionRequest.builder("refund").params(Map.of("customer", customer, "amount", amount));
  }

  @CanIgnoreReturnValue
  private Decision refund(String customer, int amount) {
    return decider.decide(agent, request(customer, amount).build());
  }

  private String query(String sql) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return Sql.on(connection).first(sql, row -> row.getString(1)).orElseThrow();
    }
  }

  @Test
  void aLimitCountsAcrossSpellingsReleasesAndAChangeOfZone() {
    Instant roomAgain = now.plus(Duration.ofDays(30));
    refund("Café", 100);
    now = now.plus(Duration.ofDays(1));
    Decision second = refund(" CAFE\u0301", 200);
    assertThat(refund("café", 1).budget().orElseThrow().resetsAt()).isEqualTo(roomAgain);

    decider.setZone(ZoneId.of("Pacific/Kiritimati"), OPERATOR);
    assertThat(decider.budgets().of(agent).budgets().get(0).consumed()).isEqualByComparingTo("200");
    decider.report(agent, Report.of(second.id(), Report.Outcome.NOT_ATTEMPTED));
    assertThat(decider.budgets().of(agent).budgets().get(0).consumed()).isZero();
    assertThat(refund("café", 200).reason()).isEqualTo(Reason.PASSED);

    now = roomAgain.minusMillis(1);
    assertThat(refund("café", 100).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    now = roomAgain;
    assertThat(refund("café", 100).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void everyBudgetIsOnOnePageAndItsCountersArePurgedOnceTheyHaveExpired() throws SQLException {
    refund("long ago", 1);
    now = now.plus(Duration.ofDays(63));
    List<String> starts = List.of("", "c", "c-", "c_", "c ", "#", "é", "\"", "~");
    List<String> customers =
        IntStream.range(0, 1010).mapToObj(i -> starts.get(i % starts.size()) + i).toList();
    customers.forEach(customer -> refund(customer, 1));

    Budgets.Page first = decider.budgets().all();
    Budgets.Page second = decider.budgets().all(first.next().orElseThrow());
    assertThat(second.next()).isEmpty();
    List<Budget> all = new ArrayList<>(first.budgets());
    all.addAll(second.budgets());
    assertThat(
            all.stream()
                .flatMap(budget -> budget.per().values().stream())
                .filter(value -> !value.equals("agent-1"))
                .sorted())
        .containsExactlyElementsOf(customers.stream().sorted().toList());

    decider.settleOverdue();
    // Each recent customer has an entry and a sum, and the agent has today's counter.
    assertThat(query("SELECT count(*) FROM boundpermit_limit_counter")).isEqualTo("2021");

    now = now.minus(Duration.ofDays(62));
    assertThat(refund("long ago", 1).reason()).isEqualTo(Reason.KILL_SWITCH);
  }

  @Test
  void grantsAreCountedUnderThePrincipalsInForce() {
    Actor controller = add("controller", Role.APPROVE, "finance").actor();
    Actor treasurer = add("treasurer", Role.APPROVE, "finance").actor();
    Actor deputy = add("deputy", Role.APPROVE, "finance").actor();
    long id = refund("c-17", 250).id();
    assertThat(decider.approvals().grant(id, controller, "")).isEqualTo(Approval.State.PENDING);
    assertThat(decider.approvals().grant(id, treasurer, "")).isEqualTo(Approval.State.GRANTED);

    decider.principals().remove("treasurer", OPERATOR);
    assertThat(decider.approvals().pending()).extracting(Approval::id).containsExactly(id);
    decider.approvals().grant(id, deputy, "");
    String key = decider.principals().rotate("agent-1", Duration.ZERO, OPERATOR);
    ActionRequest resumed = request("c-17", 250).approval(id).build();
    assertThatThrownBy(() -> decider.decide(agent, resumed))
        .hasMessageContaining("has been replaced");
    Caller rotated = decider.principals().authenticate(key).orElseThrow().caller();
    assertThat(decider.decide(rotated, resumed).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aRatificationWaitsForASecondAdmin() {
    Actor first = add("admin-1", Role.ADMIN).actor();
    Actor second = add("admin-2", Role.ADMIN).actor();
    decider.versions().ratify(PolicySet.parse(POLICIES + "second_admin: true\n"), first);

    PolicySet draft = PolicySet.parse(POLICIES);
    assertThatThrownBy(() -> decider.versions().ratify(draft, first))
        .isInstanceOfSatisfying(
            DeciderException.class,
            e -> assertThat(e.kind()).isEqualTo(DeciderException.Kind.AWAITS_SECOND_ADMIN));
    assertThat(decider.changeRequests()).extracting(ChangeRequest::by).containsExactly("admin-1");
    assertThat(decider.versions().ratify(draft, second).requestedBy()).contains("admin-1");
    assertThat(decider.changeRequests()).isEmpty();
  }
}
