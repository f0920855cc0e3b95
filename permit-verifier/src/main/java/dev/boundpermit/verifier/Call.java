package dev.boundpermit.verifier;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.trust.TrustedIssuer;

/** A request that is known to ask, under the right key, for the action that was decided. */
public final class Call extends Presentation {
  private final String actionType;
  private final Action action;

  Call(MatchedCall call) {
    super(call.presented());
    this.actionType = call.actionType();
    this.action = call.action();
  }

  /** Returns the name of the type whose route the request is on. */
  public String actionType() {
    return actionType;
  }

  /** Returns the action. */
  public Action action() {
    return action;
  }

  /** Returns the trust's entry for the permit's issuer. */
  public TrustedIssuer trustedIssuer() {
    return permit().scoped.signed().issuer();
  }
}
