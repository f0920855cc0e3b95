package dev.boundpermit.verifier;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.TrustedIssuer;

/**
 * A request that has passed step 9: the key that the permit names signed it, and it asks for the
 * action that the permit was issued for. Status checks, mandate evaluators and local policies are
 * given one.
 */
public final class Call extends Presentation {
  final ActionType type;
  private final Action action;

  Call(MatchedCall call) {
    super(call.presented());
    this.type = call.type();
    this.action = call.action();
  }

  /** Returns the name of the type whose route the request is on. */
  public String actionType() {
    return type.name();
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
