package dev.boundpermit.server.mcp;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.AgentException;
import dev.boundpermit.agent.AgentPolicies;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The policies in force as the decider last listed them, and the agent that asks under them. Only
 * the decider permits a call, so an old list cannot let one through.
 */
final class Policies implements AutoCloseable {
  private static final String PREFIX = "mcp.";

  /** A call uses a list up to this age, so that it seldom costs another request. */
  private static final Duration FRESH = Duration.ofSeconds(1);

  /** One list, and the agent for the decider and the caller that it names. */
  record Known(AgentPolicies all, Agent agent) {
    Optional<AgentPolicies.Policy> of(String tool) {
      return all.find(actionType(tool));
    }

    Optional<String> pin(String tool) {
      return of(tool).flatMap(AgentPolicies.Policy::toolDefinition);
    }
  }

  /** What came of asking the decider once. */
  private record Attempt(long startedAt, @Nullable Known known, String fault) {}

  private final GatewaySettings settings;
  private final Runnable onChange;
  private final Map<String, Agent> agents = new HashMap<>();
  private volatile Attempt last = new Attempt(System.nanoTime() - FRESH.toNanos(), null, "");
  private volatile @Nullable Known lastKnown;
  private boolean isClosed;

  Policies(GatewaySettings settings, Runnable onChange) {
    this.settings = settings;
    this.onChange = onChange;
  }

  static String actionType(String tool) {
    return PREFIX + tool;
  }

  /** Returns a list that is at most a second old, or throws if the decider gives none. */
  Known recent() {
    Attempt attempt = last;
    return attempt.known != null && System.nanoTime() - attempt.startedAt < FRESH.toNanos()
        ? attempt.known
        : current();
  }

  /**
   * Returns a list that was asked for after this call began, or throws if the decider gives none.
   */
  Known current() {
    Attempt attempt = refresh();
    if (attempt.known == null) {
      throw new RpcException(RpcException.INTERNAL_ERROR, attempt.fault);
    }
    return attempt.known;
  }

  /** Returns the current list, or while the decider is down the last one that it gave. */
  Known latest() {
    Attempt attempt = refresh();
    Known known = lastKnown;
    if (known == null) {
      throw new RpcException(RpcException.INTERNAL_ERROR, attempt.fault);
    }
    return known;
  }

  /** Asks the decider, and returns why that failed. */
  Optional<String> failure() {
    return Optional.of(refresh().fault).filter(fault -> !fault.isEmpty());
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    agents.values().forEach(Agent::close);
  }

  /** Callers that arrive during one request share the next. */
  private Attempt refresh() {
    long arrivedAt = System.nanoTime();
    synchronized (this) {
      Attempt before = last;
      if (before.startedAt - arrivedAt > 0) {
        return before;
      }
      Attempt now = ask();
      last = now;
      if (now.fault.isEmpty() != before.fault.isEmpty()) {
        settings
            .warnings()
            .accept(now.fault.isEmpty() ? "tools can run again" : "no tool can run: " + now.fault);
      }
      Known known = lastKnown;
      if (now.known != null) {
        lastKnown = now.known;
        if (known == null ? !before.fault.isEmpty() : !isSame(known.all, now.known.all)) {
          onChange.run();
        }
      }
      return now;
    }
  }

  private Attempt ask() {
    long startedAt = System.nanoTime();
    String fault = "the gateway is stopping";
    try {
      if (!isClosed) {
        AgentPolicies all = settings.decider().policies();
        Agent agent = agents.computeIfAbsent(all.ledger() + ' ' + all.caller(), this::agent);
        return new Attempt(startedAt, new Known(all, agent), "");
      }
    } catch (AgentException e) {
      fault = String.valueOf(e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return new Attempt(startedAt, null, fault);
  }

  private Agent agent(String scope) {
    return Agent.builder()
        .decider(settings.decider())
        .approvalWait(settings.approvalWait())
        .journal(settings.journal())
        .scope(scope)
        .build();
  }

  /** A caller's list also changes with its groups, under the same version. */
  private static boolean isSame(AgentPolicies one, AgentPolicies other) {
    return one.version().equals(other.version())
        && one.all().size() == other.all().size()
        && one.all().stream().allMatch(policy -> other.find(policy.actionType()).isPresent());
  }
}
