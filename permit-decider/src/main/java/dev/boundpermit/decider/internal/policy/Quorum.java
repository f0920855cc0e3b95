package dev.boundpermit.decider.internal.policy;

import org.jspecify.annotations.Nullable;

/**
 * How many different principals must grant an action.
 *
 * @param group the group that they must be in, or null for any approver
 */
public record Quorum(int count, @Nullable String group) {
  /** Returns it for people, such as "2 approvers from finance". */
  public String inWords() {
    return count
        + (count == 1 ? " approver" : " approvers")
        + (group == null ? "" : " from " + group);
  }
}
