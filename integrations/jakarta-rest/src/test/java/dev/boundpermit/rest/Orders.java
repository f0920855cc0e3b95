package dev.boundpermit.rest;

import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.HexFormat;
import org.glassfish.jersey.media.multipart.FormDataParam;

/** The contract's application, and the routes that take a form or parts. */
@Path("/")
public class Orders {
  interface Application {
    dev.boundpermit.core.Response handle(String path, String contentType, byte[] body);
  }

  private final Application application;

  Orders(Application application) {
    this.application = application;
  }

  @GET
  @Path("orders/{rest: .*}")
  public Response get(@Context UriInfo url) {
    return post(url, null, new byte[0]);
  }

  @POST
  @Path("{rest: orders.*|files/raw}")
  public Response post(
      @Context UriInfo url, @HeaderParam("Content-Type") String type, byte[] body) {
    var answer = application.handle(url.getRequestUri().getRawPath(), type, body);
    Response.ResponseBuilder response = Response.status(answer.status());
    answer.headers().forEach((name, lines) -> response.header(name, lines.get(0)));
    return response.entity(answer.bodyLength() == 0 ? null : answer.body()).build();
  }

  @POST
  @Path("forms/pay")
  public String form(@FormParam("payee") String payee) {
    return payee;
  }

  @POST
  @Path("files/parts")
  @Consumes(MediaType.MULTIPART_FORM_DATA)
  public String parts(@FormDataParam("note") String note, @FormDataParam("file") byte[] file) {
    return note + ' ' + HexFormat.of().formatHex(file);
  }
}
