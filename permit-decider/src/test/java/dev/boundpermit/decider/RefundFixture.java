package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A decider with the manual's policy for refunds, two agents, and the people who approve. */
public final class RefundFixture implements AutoCloseable {
  public static final Actor OPERATOR = Actor.named("operator");

  public static final String POLICIES =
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

  public final DeciderFixture base;
  public final Decider decider;
  public final Caller agent;
  public final Caller otherAgent;

  /** In the group finance, as is {@link #finance2}. */
  public final Actor finance1;

  public final Actor finance2;

  /** An approver in no group. */
  public final Actor lead;

  public RefundFixture(String policies) {
    base = new DeciderFixture(policies);
    decider = base.decider;
    agent = add("agent-1", Role.DECIDE, "support").caller();
    otherAgent = add("agent-2", Role.DECIDE, "support").caller();
    finance1 = add("finance-1", Role.APPROVE, "finance").actor();
    finance2 = add("finance-2", Role.APPROVE, "finance").actor();
    lead = add("lead", Role.APPROVE).actor();
  }

  @CanIgnoreReturnValue
  public Principal add(String name, Role role, String... groups) {
    String key =
        decider
            .principals()
            .add(name, Principal.Settings.of(role).inGroups(List.of(groups)), OPERATOR);
    return decider.principals().authenticate(key).orElseThrow();
  }

  public static ActionRequest.Builder request(Object customer, Object value, Object currency) {
    return ActionRequest.builder("payments.refund")
        .params(
            Map.of("customer", customer, "amount", Map.of("value", value, "currency", currency)));
  }

  /** Asks as the first agent, in US dollars. */
  @CanIgnoreReturnValue
  public Decision refund(Object customer, Object value) {
    return decider.decide(agent, request(customer, value, "USD").build());
  }

  @CanIgnoreReturnValue
  public Decision resume(Decision proposed) {
    ActionRequest asked = decider.approvals().get(proposed.id()).request();
    return decider.decide(
        agent,
        ActionRequest.builder(asked.actionType())
            .params(asked.params())
            .approval(proposed.id())
            .build());
  }

  public void ratify(String policies) {
    decider.versions().ratify(PolicySet.parse(policies), OPERATOR);
  }

  public void advance(Duration time) {
    base.now = base.now.plus(time);
  }

  /** Also checks that the ledger and the tables agree. */
  @Override
  public void close() throws IOException {
    try (base) {
      base.assertConsistent();
    }
  }
}
