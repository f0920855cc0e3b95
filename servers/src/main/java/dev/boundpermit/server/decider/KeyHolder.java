package dev.boundpermit.server.decider;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import org.jspecify.annotations.Nullable;

/**
 * Whoever has shown a bearer key.
 *
 * @param principalKey the key, if it is a principal's, since that may stop working during a call
 */
record KeyHolder(Role role, Caller caller, Actor actor, @Nullable String principalKey) {
  static KeyHolder of(Principal principal, String key) {
    return new KeyHolder(principal.role(), principal.caller(), principal.actor(), key);
  }

  String name() {
    return actor.name();
  }

  @Override
  public String toString() {
    return name();
  }
}
