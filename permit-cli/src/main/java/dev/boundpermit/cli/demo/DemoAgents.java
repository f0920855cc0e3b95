package dev.boundpermit.cli.demo;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Report;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;

/**
 * Three agents that pay invoices, give refunds, and now and then ask for too much. Not thread-safe.
 */
final class DemoAgents {
  static final String PAYER = "invoice-bot";
  static final List<String> REFUNDERS = List.of("refund-bot", "chat-bot");

  private static final List<String> PAYEES =
      List.of(
          "paper-mill.example",
          "freight.example",
          "hosting.example",
          "packaging.example",
          "cleaning.example");
  private static final List<String> COMPLAINTS =
      List.of(
          "The parcel arrived damaged.", "The order never arrived.", "The wrong size was sent.");

  private record Asked(Caller agent, ActionRequest.Builder request) {}

  private final Decider decider;
  private final DemoBank bank;
  private final Random random = new Random(7);
  private final Map<Long, Asked> waiting = new LinkedHashMap<>();
  private int invoices = 1040;

  DemoAgents(Decider decider, DemoBank bank) {
    this.decider = decider;
    this.bank = bank;
  }

  Set<Long> waiting() {
    return new LinkedHashSet<>(waiting.keySet());
  }

  /** Lets one agent ask for something, which needs a person only if {@code mayPropose}. */
  void act(boolean mayPropose) {
    int draw = random.nextInt(100);
    Caller refunder = Caller.named(REFUNDERS.get(random.nextInt(3) / 2));
    if (draw < 25) {
      pay(
          ++invoices,
          mayPropose && draw < 3 ? 2000 + random.nextInt(3000) : 80 + random.nextInt(1500));
    } else if (draw < 70) {
      refund(
          refunder,
          draw < 28
              ? 1200
              : mayPropose && draw < 31 ? 260 + random.nextInt(300) : 8 + random.nextInt(140));
    } else {
      String type = draw < 98 ? "orders.read" : "vouchers.issue";
      ask(new Asked(refunder, ActionRequest.builder(type).params(Map.of("order", order()))));
    }
  }

  /** Leaves proposals of each kind, one of them for a payment that has just been made. */
  void propose(Actor approver) {
    pay(++invoices, 3180);
    waiting().forEach(id -> decider.approvals().grant(id, approver, "Matches the purchase order."));
    resume();
    pay(invoices, 3180);
    refund(Caller.named(REFUNDERS.get(1)), 420);
    pay(++invoices, 9400);
  }

  private void pay(int invoice, int euros) {
    Map<String, Object> params = new LinkedHashMap<>();
    params.put("payee", PAYEES.get(invoice % PAYEES.size()));
    params.put("invoice", "INV-" + invoice);
    params.put("amount", euros + (invoice % 3 == 0 ? ".50" : ".00"));
    ask(
        new Asked(
            Caller.named(PAYER),
            payment(0, params).rationale("This invoice is due today, and matches a delivery.")));
  }

  private void refund(Caller agent, int dollars) {
    Map<String, Object> params = new LinkedHashMap<>();
    params.put("customer", "c-" + (100 + random.nextInt(400)));
    params.put("order", order());
    params.put("amount", dollars + ".90");
    ask(
        new Asked(
            agent,
            payment(1, params).rationale(COMPLAINTS.get(random.nextInt(COMPLAINTS.size())))));
  }

  private String order() {
    return "A-" + (50_000 + random.nextInt(9000));
  }

  private ActionRequest.Builder payment(int type, Map<String, Object> params) {
    return ActionRequest.builder(DemoBank.TYPES.get(type))
        .params(params)
        .audience(DemoBank.AUDIENCE)
        .presenterThumbprint(bank.agentKey.verificationKey().thumbprint());
  }

  /** Goes on with each proposal that has been answered. */
  void resume() {
    for (long id : waiting()) {
      Approval.State state = decider.approvals().get(id).state();
      Asked asked = state == Approval.State.PENDING ? null : waiting.remove(id);
      if (asked != null && state == Approval.State.GRANTED) {
        ask(new Asked(asked.agent(), asked.request().id(UUID.randomUUID()).approval(id)));
      }
    }
  }

  private void ask(Asked asked) {
    ActionRequest request = asked.request().build();
    Decision decision = decider.decide(asked.agent(), request);
    int luck = random.nextInt(200);
    if (decision.kind() == Decision.Kind.PROPOSED) {
      waiting.put(decision.approvalId().orElseThrow(), asked);
    } else if (decision.kind() == Decision.Kind.PERMITTED && decision.permit().isEmpty()) {
      decider.report(asked.agent(), Report.of(decision.id(), Report.Outcome.SUCCESS));
    } else if (decision.kind() == Decision.Kind.PERMITTED && luck > 0) {
      // With no luck at all, the agent crashes, and never reports.
      decider.report(asked.agent(), bank.send(request, decision, luck < 5));
    }
  }

  /** Leaves a payment that is permitted and not yet reported, whose money is held. */
  void hold() {
    decider.decide(
        Caller.named(PAYER),
        payment(
                0,
                Map.of("payee", PAYEES.get(0), "invoice", "INV-" + ++invoices, "amount", "1850.00"))
            .build());
  }
}
