package dev.boundpermit.decider;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.decider.internal.engine.CallerIdentity;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The policies under which one caller may ask, as they were when they were read. An agent uses them
 * to choose which tools to offer its model. Immutable.
 */
public final class CallerPolicies {
  /** What a caller may know of one policy. Immutable. */
  public static final class Entry {
    private final Rule rule;
    private final boolean dryRun;

    private Entry(Rule rule, boolean dryRun) {
      this.rule = rule;
      this.dryRun = dryRun;
    }

    /** Returns the type of action. */
    public String actionType() {
      return rule.type();
    }

    /** Returns the policy's own tier, which an effect may raise for an action. */
    public int tier() {
      return rule.tier();
    }

    /** Tells whether it was in dry run, by {@code dry_run} or by {@code dry_run_until}. */
    public boolean dryRun() {
      return dryRun;
    }

    /** Tells whether it says that the action changes nothing. */
    public boolean readOnly() {
      return rule.readOnly();
    }

    /** Returns the definition that it pins its tool to, as canonical JSON. */
    public Optional<String> toolDefinition() {
      return Optional.ofNullable(rule.tool()).map(PinnedTool::json);
    }

    /** Returns the {@linkplain ActionRequest.Builder#toolDigest digest} of that definition. */
    public Optional<String> toolDigest() {
      return Optional.ofNullable(rule.tool()).map(PinnedTool::digest);
    }

    /** Returns its {@code present_bound}: the recipient that is to carry the action out. */
    public Optional<String> audience() {
      return Optional.ofNullable(rule.permitSettings().audience());
    }
  }

  private final String caller;
  private final String ledgerId;
  private final String version;
  private final List<Entry> policies;

  CallerPolicies(DeciderTransaction transaction, CallerIdentity asking) throws SQLException {
    caller = asking.current(transaction).name();
    // The first row would not do: two databases made in one millisecond can have the same one.
    ledgerId = Digests.ofTuple(transaction.salt());
    Rules rules = new PolicyVersionTable(transaction).usable();
    version = rules.version();
    List<String> groups = transaction.principals().groupsOfCaller(caller);
    policies =
        rules.all().stream()
            .filter(rule -> rule.allows(caller, groups))
            .map(rule -> new Entry(rule, rule.isDryRunAt(transaction.now())))
            .toList();
  }

  /** Returns the caller's name, as the ledger has it. */
  public String caller() {
    return caller;
  }

  /**
   * Returns an id that stays the same for one database and its backups, and differs between
   * databases. The id of a decision or an approval means something only in one database.
   */
  public String ledgerId() {
    return ledgerId;
  }

  /** Returns the version of the policies in force. */
  public String policyVersion() {
    return version;
  }

  /** Returns the policies, in the order of their action types. */
  public List<Entry> policies() {
    return policies;
  }

  /** Returns the policy for a type of action, if there is one and the caller may ask for it. */
  public Optional<Entry> find(String actionType) {
    return policies.stream().filter(entry -> entry.actionType().equals(actionType)).findFirst();
  }
}
