package dev.boundpermit.verifier.route;

import dev.boundpermit.core.Action;

/** What a request asks for: the type of its route, and its action. Immutable. */
public final class DerivedAction {
  private final String type;
  private final Action action;

  DerivedAction(String type, Action action) {
    this.type = type;
    this.action = action;
  }

  /** Returns the name of the action type, such as {@code orders.cancel/1}. */
  public String type() {
    return type;
  }

  /** Returns the action. */
  public Action action() {
    return action;
  }

  @Override
  public String toString() {
    return type + ' ' + action;
  }
}
