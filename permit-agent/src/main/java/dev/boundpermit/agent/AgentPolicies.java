package dev.boundpermit.agent;

import dev.boundpermit.agent.internal.decider.PolicyList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The policies under which one caller may ask, as far as the caller may know them. Immutable. */
public final class AgentPolicies {
  /** One policy. Immutable. */
  public static final class Policy {
    private final PolicyList.Entry entry;

    private Policy(PolicyList.Entry entry) {
      this.entry = entry;
    }

    /** Returns the name under which the action is asked for. */
    public String actionType() {
      return entry.actionType();
    }

    /** Returns the tier, from 0 to 3. An agent runs nothing at tier 0. */
    public int tier() {
      return entry.tier();
    }

    /** Tells whether the policy is in dry run, and so permits nothing. */
    public boolean isDryRun() {
      return entry.isDryRun();
    }

    /** Tells whether the policy says that the action changes nothing. */
    public boolean isReadOnly() {
      return entry.isReadOnly();
    }

    /** Returns the tool's definition as JSON, if the policy pins it. */
    public Optional<String> toolDefinition() {
      return Optional.ofNullable(entry.toolDefinition());
    }

    /** Returns the API that must carry the action out, if the policy names one. */
    public Optional<String> presentBound() {
      return Optional.ofNullable(entry.presentBound());
    }
  }

  private final PolicyList list;
  private final Map<String, Policy> byType = new LinkedHashMap<>();

  AgentPolicies(PolicyList list) {
    this.list = list;
    list.entries().forEach(entry -> byType.put(entry.actionType(), new Policy(entry)));
  }

  /** Returns the name by which the decider knows the caller. */
  public String caller() {
    return list.caller();
  }

  /** Returns an id that is the same for all nodes of one decider, and for no other decider. */
  public String ledger() {
    return list.ledger();
  }

  /** Returns the version of the policies in force. */
  public String version() {
    return list.version();
  }

  /** Returns all of the policies. */
  public List<Policy> all() {
    return List.copyOf(byType.values());
  }

  /** Returns the policy of an action type, if there is one under which the caller may ask. */
  public Optional<Policy> find(String actionType) {
    return Optional.ofNullable(byType.get(actionType));
  }
}
