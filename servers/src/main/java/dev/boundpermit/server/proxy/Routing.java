package dev.boundpermit.server.proxy;

import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.http.PermitGate;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The filter, with those of its settings by which the proxy routes a request to it or past it. */
public record Routing(PermitFilter filter) {
  PermitGate gate() {
    return filter.gate();
  }

  /** Returns what callers address, if another proxy stands in front. */
  @Nullable URI publicOrigin() {
    return gate().publicOrigin().orElse(null);
  }

  boolean reportOnly() {
    return gate().isReportOnly();
  }

  /** Returns the path that a proxy in front strips. */
  String prefix() {
    return gate().strippedPrefix();
  }
}
