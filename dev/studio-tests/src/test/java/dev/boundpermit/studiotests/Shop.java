package dev.boundpermit.studiotests;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A decider with a signed ledger, two rules, one agent, and people of every role. */
final class Shop implements AutoCloseable {
  static final String ISSUER = "https://issuer.example";
  static final String TRANSFER = "payments.transfer";
  static final String AGENT = "pay-bot";
  static final Actor OPERATOR = Actor.named("operator");
  static final String POLICIES =
      """
      # What the shop's agents may do.
      policies:
        # Large transfers go to finance.
        - action_type: payments.transfer
          tier: 2
          dry_run: false
          no_undo: a transfer is final
          bounds:
            required: [payee, amount]
          cost: {at: amount, currency: EUR}
          limits:
            - {name: agent, per: [caller], window: 7d, amount: {EUR: 50000}}
          approval:
            - {when: {cost_above: {EUR: 2000}}, from: finance, expires: 24h}
            - {when: {cost_above: {EUR: 8000}}, count: 2, from: finance, expires: 24h}

        - action_type: orders.read
          tier: 1
          dry_run: false
          read_only: true  # agreed with support
          bounds: {required: [order]}
      """;

  final SigningKey key = SigningKey.generate();
  final Decider decider;
  private final Map<String, String> bearerKeys = new HashMap<>();

  Shop(Function<Decider.Builder, Decider> open) {
    decider =
        open.apply(
            Decider.builder().createIfMissing().issuer(ISSUER).key(key).rateLimit(Long.MAX_VALUE));
    add("lead", Role.ADMIN, "finance");
    add("deputy", Role.ADMIN);
    add("controller", Role.APPROVE, "finance");
    add("treasurer", Role.APPROVE, "finance");
    add("clerk", Role.APPROVE);
    add("auditor", Role.AUDIT);
    add(AGENT, Role.DECIDE);
    ratify(POLICIES);
  }

  /** Returns the policies with another amount above which a transfer needs a person. */
  static String withThreshold(int euros) {
    return POLICIES.replace("EUR: 2000", "EUR: " + euros);
  }

  static String versionOf(String yaml) {
    return PolicySet.parse(yaml).version();
  }

  void add(String name, Role role, String... groups) {
    Principal.Settings settings = Principal.Settings.of(role).inGroups(List.of(groups));
    bearerKeys.put(name, decider.principals().add(name, settings, OPERATOR));
  }

  String keyOf(String name) {
    return bearerKeys.get(name);
  }

  Principal principal(String name) {
    return decider.principals().find(name).orElseThrow();
  }

  void ratify(String yaml) {
    if (!versionOf(yaml).equals(versionInForce())) {
      decider.versions().ratify(PolicySet.parse(yaml), OPERATOR);
    }
  }

  String versionInForce() {
    return decider.versions().current().version();
  }

  Decision ask(ActionRequest.Builder request) {
    return decider.decide(Caller.named(AGENT), request.build());
  }

  /** Asks for a transfer that no other has the payee of, and returns the decision's id. */
  long transfer(int euros) {
    Map<String, String> params =
        Map.of("payee", "supplier-" + decider.ledger().size(), "amount", euros + ".00");
    return ask(ActionRequest.builder(TRANSFER).params(params)).id();
  }

  /** Returns each answer to a proposal, such as "lead grants: Fine." */
  List<String> answers(long proposal) {
    return decider.approvals().get(proposal).answers().stream()
        .map(
            answer ->
                answer.by()
                    + (answer.granted() ? " grants" : " denies")
                    + answer.comment().map(comment -> ": " + comment).orElse(""))
        .toList();
  }

  @Override
  public void close() {
    decider.close();
  }
}
