package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import java.security.Principal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A permit with the request that carries it: what every hook is told. Immutable. */
public sealed class Presentation permits KeyLookup, ActionSource, Call {
  private final Permit permit;
  private final Request request;
  private final @Nullable Principal principal;

  Presentation(Permit permit, Request request, @Nullable Principal principal) {
    this.permit = permit;
    this.request = request;
    this.principal = principal;
  }

  Presentation(Presentation earlier) {
    this(earlier.permit, earlier.request, earlier.principal);
  }

  /** Returns the permit. */
  public final Permit permit() {
    return permit;
  }

  /** Returns the request. No permit vouches for its other fields, its cookies or its host. */
  public final Request request() {
    return request;
  }

  /** Returns the caller as the server authenticated it, if that was passed to the verifier. */
  public final Optional<Principal> principal() {
    return Optional.ofNullable(principal);
  }
}
