package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.Request;

/** A permit that has passed step 6, with the request that carries it. */
public record PresentedPermit(ScopedPermit permit, VerificationContext context) {
  public Request request() {
    return context.request;
  }
}
