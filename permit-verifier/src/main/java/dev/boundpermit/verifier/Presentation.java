package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import java.security.Principal;
import java.util.Optional;

/** A permit with the request that carries it: what every hook is told. Immutable. */
public sealed class Presentation permits KeyLookup, ActionSource, Call {
  private final Permit permit;
  final Trace trace;

  Presentation(Permit permit, Trace trace) {
    this.permit = permit;
    this.trace = trace;
  }

  Presentation(Presentation earlier) {
    this(earlier.permit, earlier.trace);
  }

  /** Returns the permit. */
  public final Permit permit() {
    return permit;
  }

  /** Returns the request. No permit vouches for its other fields, its cookies or its host. */
  public final Request request() {
    return trace.request;
  }

  /** Returns the caller as the server authenticated it, if that was passed to the verifier. */
  public final Optional<Principal> principal() {
    return Optional.ofNullable(trace.principal);
  }
}
