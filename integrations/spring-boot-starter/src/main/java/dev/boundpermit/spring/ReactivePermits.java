package dev.boundpermit.spring;

import dev.boundpermit.spring.internal.webflux.PermitWebFilter;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.util.Optional;
import org.springframework.web.server.ServerWebExchange;

/** What a WebFlux handler function, or a filter, can learn of a request's permit. */
public final class ReactivePermits {
  private ReactivePermits() {}

  /**
   * Returns what was verified; empty for a request that needed no permit, whose caller was exempt,
   * or that was only reported on.
   */
  public static Optional<Verified> verified(ServerWebExchange exchange) {
    return PermitWebFilter.callOf(exchange).map(VerifiedCall::verified);
  }
}
