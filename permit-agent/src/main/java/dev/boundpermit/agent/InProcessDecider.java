package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.internal.decider.InProcessConnection;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;

/** Connects an agent to a decider in its own process. This needs {@code permit-decider}. */
public final class InProcessDecider {
  private InProcessDecider() {}

  /** Returns a client that asks this decider as this caller. You close the decider yourself. */
  public static DeciderClient client(Decider decider, Caller caller) {
    return new DeciderClient(
        new InProcessConnection(
            requireNonNull(decider, "decider"), requireNonNull(caller, "caller")));
  }
}
