package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.TrustedIssuer;

/**
 * The result of step 9: a signed request whose action is the one that its permit was issued for.
 */
public record MatchedCall(PresentedPermit presented, ActionType type, Action action) {
  public String actionType() {
    return type.name();
  }

  public ScopedPermit permit() {
    return presented.permit();
  }

  public VerificationContext context() {
    return presented.context();
  }

  public TrustedIssuer trustedIssuer() {
    return permit().signed().issuer();
  }
}
