package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import java.util.stream.Stream;

/** Finds the rules under which a decision was made. It keeps the last ones. Not thread-safe. */
final class DecidingRules {
  private final DeciderStore store;
  private Rules last = Rules.NONE;

  DecidingRules(DeciderStore store) {
    this.store = store;
  }

  Rules of(LedgerRow decision) {
    String version = decision.string("policy_version");
    if (!version.equals(last.version())) {
      last =
          Stream.of(store.lastRules(), Rules.NONE)
              .filter(known -> known.version().equals(version))
              .findFirst()
              .orElseGet(
                  () ->
                      store.read(transaction -> new PolicyVersionTable(transaction).load(version)));
    }
    return last;
  }
}
