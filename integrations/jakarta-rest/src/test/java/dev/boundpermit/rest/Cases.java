package dev.boundpermit.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.verifier.Verified;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.glassfish.jersey.server.ContainerRequest;

/** Resource methods that end in each way that Jakarta REST allows. */
@Path("cases")
public class Cases {
  /** An entity that can never be read. */
  public static final class Unreadable {}

  /** An exception for which the application has a mapper. */
  public static final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @POST
  @Path("entity")
  public void entity(Unreadable entity) {}

  @POST
  @Path("reads-itself")
  public void readsItself(@Context ContainerRequest request) {
    request.readEntity(Unreadable.class);
  }

  @GET
  @Path("get-only")
  public void getOnly() {}

  @POST
  @Path("text-only")
  @Consumes("text/plain")
  public void textOnly() {}

  @POST
  @Path("throws-404")
  public void throwsNotFound() {
    throw new NotFoundException();
  }

  @Path("locator")
  public Object locator() {
    throw new NotFoundException();
  }

  @POST
  @Path("mapped")
  public void mapped() {
    throw new Declined();
  }

  @POST
  @Path("mapped-later")
  public CompletionStage<String> mappedLater() {
    return CompletableFuture.supplyAsync(
        () -> {
          throw new Declined();
        });
  }

  @POST
  @Path("async")
  public CompletionStage<String> async() {
    return CompletableFuture.supplyAsync(() -> "later");
  }

  @POST
  @Path("timeout")
  public void timeout(@Suspended AsyncResponse response) {
    response.setTimeout(1, TimeUnit.MILLISECONDS);
  }

  @POST
  @Path("streamed")
  public StreamingOutput streamed() {
    return out -> {
      out.write("one ".getBytes(UTF_8));
      out.flush();
      out.write("two".getBytes(UTF_8));
    };
  }

  @POST
  @Path("broken-stream")
  public StreamingOutput brokenStream() {
    return out -> {
      out.write(new byte[20_000]);
      throw new WebApplicationException(422);
    };
  }

  @POST
  @Path("events")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  public void events(@Context SseEventSink sink, @Context Sse sse) {
    try (sink) {
      var unused = sink.send(sse.newEvent("tick"));
    }
  }

  @POST
  @Path("own")
  public void concludesItself(@Context ContainerRequestContext request) {
    Verified verified = PermitFeature.verified(request).orElseThrow();
    verified.effected("own", dev.boundpermit.core.Response.json(201, verified.action().toJson()));
  }

  @POST
  @Path("who")
  public String who(@Context ContainerRequestContext request, @Context SecurityContext security) {
    return PermitFeature.verified(request)
        .map(verified -> verified.permit().subject())
        .orElseGet(() -> security.getUserPrincipal().getName());
  }

  @POST
  @Path("list")
  public String list(@QueryParam("status") List<String> status) {
    return status.size() + " " + status;
  }
}
