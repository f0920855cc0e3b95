package dev.boundpermit.agent.internal.decider;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where an approval stands.
 *
 * @param state the decider's word for it, such as {@code pending}
 * @param usedBy the id of the request that used the grant
 */
public record ApprovalStatus(String state, @Nullable UUID usedBy) {
  public boolean isPending() {
    return state.equals("pending");
  }

  /** Tells whether it ended with nobody's answer. */
  public boolean hasLapsed() {
    return state.equals("expired") || state.equals("cancelled");
  }
}
