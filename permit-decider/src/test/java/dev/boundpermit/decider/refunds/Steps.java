package dev.boundpermit.decider.refunds;

import static net.jqwik.api.Arbitraries.frequency;
import static net.jqwik.api.Arbitraries.frequencyOf;
import static net.jqwik.api.Arbitraries.just;
import static net.jqwik.api.Combinators.combine;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.refunds.ApprovalsModel.Approver;
import dev.boundpermit.decider.refunds.ApprovalsModel.Member;
import dev.boundpermit.decider.refunds.RefundRules.Entry;
import dev.boundpermit.decider.refunds.RefundRules.Limit;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Tuple;

/** Generates rules and steps. They draw on few values, so that they often meet at a boundary. */
final class Steps {
  /** The principals that every sequence starts with. */
  static final List<Step.SetPrincipal> STAFF =
      List.of(
          principal("agent-1", Role.DECIDE, "support"),
          principal("agent-2", Role.DECIDE, "support", "finance"),
          principal("agent-10", Role.DECIDE),
          principal("finance-1", Role.APPROVE, "finance"),
          principal("finance-2", Role.ADMIN, "finance", "legal"),
          principal("lead", Role.APPROVE, "legal"));

  /** Each customer's spellings. The first is the one that a budget shows. */
  private static final List<List<Object>> CUSTOMERS =
      List.of(
          List.of("7", 7, "+07", " 7\t", "\uFF17"),
          List.of("office", "OFFICE", "o\uFB03ce", "\u00A0Office "),
          List.of("caf\u00E9 \"a\"", "CAFE\u0301 \"A\""));

  private static final Arbitrary<Integer> BACK =
      frequency(Tuple.of(8, 0), Tuple.of(2, 1), Tuple.of(1, 2), Tuple.of(1, 5));

  private static final List<Duration> SHORT =
      durations("PT0.001S", "PT4S", "PT6S", "PT1M", "PT5M", "PT9M59.999S", "PT10M", "PT1H");
  private static final List<Duration> LONG =
      durations("PT11H", "PT12H", "PT23H59M59.999S", "P1D", "P3D", "P29D", "P30D", "P400D");

  private Steps() {}

  static Arbitrary<RefundRules> rules() {
    return combine(
            Arbitraries.of(true, false),
            limits().list().uniqueElements(Limit::name).ofMinSize(1).ofMaxSize(3),
            frequencyOf(
                Tuple.of(1, just(List.<Entry>of())),
                Tuple.of(5, entries().list().ofMinSize(1).ofMaxSize(2))))
        .as(RefundRules::new);
  }

  static Arbitrary<Step> forwards() {
    return frequencyOf(Tuple.of(25, forwardsUnderOneVersion()), Tuple.of(1, ratifications()));
  }

  static Arbitrary<Step> bothWays() {
    return frequencyOf(
        Tuple.of(25, forwardsUnderOneVersion()),
        Tuple.of(2, clockSteps().map(by -> new Step.MoveClock(by.negated()))),
        Tuple.of(1, just(new Step.MoveClock(Duration.ofDays(-1)))),
        Tuple.of(1, ratifications()));
  }

  static Arbitrary<Step> forwardsUnderOneVersion() {
    Arbitrary<String> names = Arbitraries.of(STAFF).map(Step.SetPrincipal::name);
    return frequencyOf(
        Tuple.of(34, refunds().map(Step.Ask::new)),
        Tuple.of(3, BACK.map(Step.Repeat::new)),
        Tuple.of(4, Arbitraries.of(Duration.ZERO, Duration.ofMillis(1)).map(Step.AskAtReset::new)),
        Tuple.of(5, combine(BACK, Arbitraries.of(Step.Outcome.class)).as(Step.Report::new)),
        Tuple.of(5, Arbitraries.of(0, 1, 2, 3, 5).map(Step.Release::new)),
        Tuple.of(20, combine(BACK, approvers()).as(Step.Grant::new)),
        Tuple.of(5, combine(BACK, approvers()).as(Step.Approve::new)),
        Tuple.of(1, combine(BACK, approvers()).as(Step.Deny::new)),
        Tuple.of(1, BACK.map(Step.Cancel::new)),
        Tuple.of(9, BACK.map(back -> new Step.Resume(back, Step.Difference.NONE))),
        Tuple.of(2, combine(BACK, Arbitraries.of(Step.Difference.class)).as(Step.Resume::new)),
        Tuple.of(3, Arbitraries.of(STAFF).map(Step.class::cast)),
        Tuple.of(1, combine(names, members()).as(Step.SetPrincipal::new)),
        Tuple.of(1, names.map(Step.RemovePrincipal::new)),
        Tuple.of(2, combine(BACK, members()).as(Step.ChangeGrantor::new)),
        Tuple.of(1, BACK.map(Step.ReplaceGrantor::new)),
        Tuple.of(
            2,
            Arbitraries.of("Z", "Europe/Berlin", "Pacific/Kiritimati", "Pacific/Pago_Pago")
                .map(ZoneId::of)
                .map(Step.SetZone::new)),
        Tuple.of(7, clockSteps().map(Step.MoveClock::new)));
  }

  private static Arbitrary<Step> ratifications() {
    return combine(Arbitraries.of(Step.Part.class), rules()).as(Step.Ratify::new);
  }

  private static Arbitrary<Duration> clockSteps() {
    return frequencyOf(Tuple.of(3, Arbitraries.of(SHORT)), Tuple.of(2, Arbitraries.of(LONG)));
  }

  private static Arbitrary<Refund> refunds() {
    return combine(
            frequency(Tuple.of(6, "agent-1"), Tuple.of(3, "agent-2"), Tuple.of(1, "agent-10")),
            Arbitraries.of(CUSTOMERS)
                .flatMap(all -> Arbitraries.of(all).map(one -> Tuple.of((String) all.get(0), one))),
            Arbitraries.of("0.01", "10", "20.00", "20.01", "30", "40", "40.01", "60", "100")
                .map(BigDecimal::new),
            frequency(Tuple.of(12, "USD"), Tuple.of(4, "JPY"), Tuple.of(1, "EUR")))
        .as(
            (agent, customer, amount, currency) ->
                new Refund(agent, customer.get1(), customer.get2(), amount, currency));
  }

  private static Arbitrary<Approver> approvers() {
    return frequencyOf(
        Tuple.of(
            12,
            Arbitraries.of("finance-1", "finance-2", "lead")
                .map(name -> new Approver(Actor.Kind.PRINCIPAL, name))),
        Tuple.of(
            1,
            Arbitraries.of("agent-1", "agent-2")
                .map(name -> new Approver(Actor.Kind.PRINCIPAL, name))),
        Tuple.of(
            3,
            Arbitraries.of("key:1", "key:2").map(name -> new Approver(Actor.Kind.ADMIN_KEY, name))),
        Tuple.of(
            1,
            Arbitraries.of("finance-1", "agent-1")
                .map(name -> new Approver(Actor.Kind.NAMED, name))));
  }

  private static Arbitrary<Member> members() {
    return combine(
            frequency(
                Tuple.of(4, Role.APPROVE),
                Tuple.of(1, Role.ADMIN),
                Tuple.of(1, Role.DECIDE),
                Tuple.of(1, Role.AUDIT)),
            Arbitraries.of("support", "finance", "legal").set())
        .as(Member::new);
  }

  private static Arbitrary<Limit> limits() {
    return combine(
            Arbitraries.of("a", "b", "c"),
            Arbitraries.of(
                List.of(
                    List.<String>of(),
                    List.of("caller"),
                    List.of("/customer"),
                    List.of("caller", "/customer"))),
            Arbitraries.of("day", "month", "10m", "24h", "30d"),
            Arbitraries.of(
                List.of(
                    Map.of(RefundRules.CALLS, new BigDecimal(2)),
                    Map.of(RefundRules.CALLS, new BigDecimal(4)),
                    amounts("60.00", "100"),
                    amounts("100", "60"),
                    amounts("150.01", "200"),
                    Map.of("USD", new BigDecimal(100), "EUR", new BigDecimal(100)))))
        .as(Limit::new);
  }

  private static Arbitrary<Entry> entries() {
    return combine(
            frequency(
                Tuple.of(1, Map.<String, BigDecimal>of()),
                Tuple.of(3, amounts("20.00", "40")),
                Tuple.of(4, amounts("40", "30")),
                Tuple.of(2, Map.of("USD", new BigDecimal(30)))),
            frequency(Tuple.of(4, 1), Tuple.of(5, 2), Tuple.of(1, 3)),
            Arbitraries.of("", "", "finance", "legal"),
            Arbitraries.of(durations("PT10M", "PT1H", "P1D")))
        .as(Entry::new);
  }

  private static Map<String, BigDecimal> amounts(String usd, String jpy) {
    return Map.of("USD", new BigDecimal(usd), "JPY", new BigDecimal(jpy));
  }

  private static List<Duration> durations(String... texts) {
    return Stream.of(texts).map(Duration::parse).toList();
  }

  private static Step.SetPrincipal principal(String name, Role role, String... groups) {
    return new Step.SetPrincipal(name, new Member(role, Set.of(groups)));
  }
}
