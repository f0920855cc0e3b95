package dev.boundpermit.server.proxy;

import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.internal.http.PermitScope;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The filter, with those of its settings by which the proxy routes a request to it or past it.
 *
 * @param publicOrigin what callers address, if another proxy stands in front
 */
public record Routing(
    PermitFilter filter, PermitScope paths, @Nullable URI publicOrigin, boolean reportOnly) {
  /** Returns the path that a proxy in front strips. */
  String prefix() {
    return publicOrigin == null ? "" : publicOrigin.getRawPath().replaceFirst("/$", "");
  }
}
