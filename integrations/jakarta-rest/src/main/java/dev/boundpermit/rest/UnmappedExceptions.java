package dev.boundpermit.rest;

import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Providers;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Answers an exception for which the application has no mapper. The runtime would hand it to the
 * container, past every provider, and the request would have no conclusion.
 */
class UnmappedExceptions implements ExceptionMapper<Throwable> {
  @Context private @Nullable Providers providers;

  /** The standard API has no way for a mapper to leave an exception alone, but Jersey has. */
  static ExceptionMapper<Throwable> forRuntime() {
    try {
      Class<?> extended = Class.forName("org.glassfish.jersey.spi.ExtendedExceptionMapper");
      UnmappedExceptions.class.getModule().addReads(extended.getModule());
    } catch (ClassNotFoundException noJersey) {
      return new UnmappedExceptions();
    }
    return new UnmappedJerseyExceptions();
  }

  @Override
  public Response toResponse(Throwable failure) {
    if (failure instanceof WebApplicationException meant) {
      return meant.getResponse();
    } else if (failure instanceof CompletionException && failure.getCause() != null) {
      return mapCause(failure.getCause());
    }
    System.getLogger("dev.boundpermit")
        .log(System.Logger.Level.ERROR, "the application failed", failure);
    return Response.serverError()
        .type("application/problem+json")
        .entity(GateResponse.errorPage(500).body())
        .header(VerifiedCall.OUTCOME, Outcome.EFFECT_UNKNOWN.code())
        .build();
  }

  /** Does what the runtime does when no mapper takes the wrapper. */
  @SuppressWarnings("unchecked") // An object's class is that of its type.
  private <T extends Throwable> Response mapCause(T cause) {
    if (cause instanceof WebApplicationException meant && meant.getResponse().hasEntity()) {
      return meant.getResponse();
    }
    ExceptionMapper<T> mapper =
        providers == null ? null : providers.getExceptionMapper((Class<T>) cause.getClass());
    return mapper == null ? toResponse(cause) : mapper.toResponse(cause);
  }
}
