package dev.boundpermit.rest;

import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceContext;
import jakarta.ws.rs.core.Context;
import org.glassfish.jersey.spi.ExtendedExceptionMapper;
import org.jspecify.annotations.Nullable;

/**
 * Takes only the exceptions of verified requests. Any other goes where it would without the
 * feature, such as to a servlet filter or an error page.
 */
final class UnmappedJerseyExceptions extends UnmappedExceptions
    implements ExtendedExceptionMapper<Throwable> {
  @Context private @Nullable ResourceContext resources;

  @Override
  public boolean isMappable(Throwable failure) {
    return resources == null
        || PermitFeature.verified(resources.getResource(ContainerRequestContext.class)).isPresent();
  }
}
