package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import java.security.Principal;
import java.util.Optional;

/**
 * A permit together with the request that presents it. Every hook is given one of its subclasses.
 * Immutable.
 */
public sealed class Presentation permits KeyLookup, ActionSource, Call {
  private final Permit permit;
  private final VerificationContext context;

  Presentation(PresentedPermit presented) {
    this.permit = new Permit(presented.permit());
    this.context = presented.context();
  }

  /** Returns the permit. */
  public final Permit permit() {
    return permit;
  }

  /**
   * Returns the request. The permit does not vouch for its host, its cookies, or any header that
   * the signature does not cover.
   */
  public final Request request() {
    return context.request;
  }

  /** Returns the caller as the server authenticated it, if that was passed to the verifier. */
  public final Optional<Principal> principal() {
    return Optional.ofNullable(context.principal);
  }
}
