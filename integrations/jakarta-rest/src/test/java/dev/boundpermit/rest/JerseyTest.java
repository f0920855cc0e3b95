package dev.boundpermit.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.annotation.Priority;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.MessageBodyReader;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.startup.Tomcat;
import org.glassfish.jersey.internal.MapPropertiesDelegate;
import org.glassfish.jersey.media.multipart.MultiPartFeature;
import org.glassfish.jersey.message.GZipEncoder;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.server.filter.EncodingFilter;
import org.glassfish.jersey.servlet.ServletContainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The feature on Jersey in Tomcat, with no servlet filter. */
public class JerseyTest extends AdapterContract {
  private final Tomcat tomcat = new Tomcat();
  @TempDir static java.nio.file.Path folder;

  /** Rewrites the URL as the request's fields say, ahead of most filters. */
  @PreMatching
  @Priority(0)
  public static class Rewriter implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      UriInfo url = request.getUriInfo();
      String prefix = request.getHeaderString("X-Forwarded-Prefix");
      if (request.getHeaderString("Path") != null) {
        request.setRequestUri(url.getBaseUri().resolve(request.getHeaderString("Path")));
      } else if (request.getHeaderString("Base") != null) {
        request.setRequestUri(
            url.getBaseUri().resolve(request.getHeaderString("Base")), url.getRequestUri());
      } else if (request.getHeaderString("Method") != null) {
        request.setMethod(request.getHeaderString("Method"));
      } else if (prefix != null) {
        URI base = URI.create("https://public.example" + prefix + "/");
        request.setRequestUri(base, base.resolve(url.getPath(false)));
      }
    }
  }

  /** Fails on demand, each time that it runs. */
  public static class FailingFilter implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      if (request.getHeaderString("Fail") != null) {
        throw new IllegalStateException();
      }
    }
  }

  /** Maps the application's own exception. */
  public static class Declines implements ExceptionMapper<Cases.Declined> {
    @Override
    public Response toResponse(Cases.Declined declined) {
      return Response.status(422).entity("declined").build();
    }
  }

  /** Refuses every entity of its type. */
  public static class Unreadables implements MessageBodyReader<Cases.Unreadable> {
    @Override
    public boolean isReadable(
        Class<?> type, Type generic, Annotation[] annotations, MediaType media) {
      return type == Cases.Unreadable.class;
    }

    @Override
    public Cases.Unreadable readFrom(
        Class<Cases.Unreadable> type,
        Type generic,
        Annotation[] annotations,
        MediaType media,
        MultivaluedMap<String, String> headers,
        InputStream in) {
      throw new BadRequestException();
    }
  }

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings)
      throws Exception {
    Logger.getLogger("").setLevel(Level.OFF);
    ResourceConfig application =
        new ResourceConfig(
            Cases.class,
            Rewriter.class,
            FailingFilter.class,
            Declines.class,
            Unreadables.class,
            MultiPartFeature.class);
    EncodingFilter.enableFor(application.register(new Orders(this::handle)), GZipEncoder.class);
    PermitGate.Builder gate = PermitGate.builder(verifier).nothingDoneStatuses(List.of(422, 503));
    settings.accept(gate);
    gate.exempt(principal -> principal instanceof BearerTokens.Person);
    application.register(BearerTokens.class);
    application.register(PermitFeature.of(gate.build()));

    tomcat.setBaseDir(folder.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    org.apache.catalina.Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "jersey", new ServletContainer(application)).setAsyncSupported(true);
    context.addServletMappingDecoded("/*", "jersey");
    tomcat.start();
    return tomcat.getConnector().getLocalPort();
  }

  @Override
  protected void stop() throws Exception {
    tomcat.stop();
    tomcat.destroy();
  }

  @ParameterizedTest
  @CsvSource({
    "absent,404,NOTHING_DONE,",
    "get-only,405,NOTHING_DONE,",
    "text-only,415,NOTHING_DONE,",
    "entity,400,NOTHING_DONE,",
    "reads-itself,400,EFFECT_UNKNOWN,",
    "throws-404,404,EFFECT_UNKNOWN,",
    "locator,404,EFFECT_UNKNOWN,",
    "mapped,422,NOTHING_DONE,declined",
    "mapped-later,422,NOTHING_DONE,declined",
    "async,200,EFFECTED,later",
    "timeout,503,EFFECT_UNKNOWN,",
    "streamed,200,EFFECTED,one two",
    "broken-stream,500,EFFECT_UNKNOWN,did not complete",
    "own,201,EFFECTED,\"case\":\"own\"",
    "'list?status=a,b',200,EFFECTED,'1 [a,b]'",
    "list?status=,200,EFFECTED,1 []"
  })
  void howeverARequestEndsItHasOneConclusion(String path, int status, Outcome outcome, String body)
      throws IOException {
    Reply reply = sendTwice(api.post("/cases/" + path, "{}"), outcome);
    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.body()).contains(Objects.toString(body, ""));
  }

  @Test
  void eventsAreSentAsTheyComeAndTheirEffectIsUnknown() throws IOException {
    PermitRequest order = api.post("/cases/events", "{}");
    Reply first = order.send(port);
    assertThat(first.body()).contains("data: tick");
    assertThat(order.confirmed(first).outcome()).isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
    assertThat(order.send(port).field("AADP-Body-Omitted")).isEqualTo("?1");
    assertThat(conclusions).containsExactly(Outcome.EFFECT_UNKNOWN);
  }

  @Test
  void aResponseFilterThatAlwaysFailsLeavesNoRecordOpen() throws IOException {
    assertThat(api.post("/cases/streamed", "{}").field("Fail", "yes").send(port).status())
        .isEqualTo(500);
    assertThat(conclusions).containsExactly(Outcome.EFFECT_UNKNOWN);
  }

  @Test
  void aCompressedResponseIsStoredWholeAndCompressedOnce() throws IOException {
    PermitRequest order = api.post("/cases/streamed", "{}").field("Accept-Encoding", "gzip");
    assertThat(sendTwice(order, Outcome.EFFECTED).field("Content-Encoding")).isEqualTo("gzip");
    assertThat(order.field("Accept-Encoding", "identity").send(port).body()).isEqualTo("one two");
  }

  @Test
  void formsAndPartsAreReadAsUsual() throws IOException {
    PermitRequest form =
        api.request(
            "POST",
            "/forms/pay",
            MediaType.APPLICATION_FORM_URLENCODED,
            "payee=a+%c3%a9".getBytes(UTF_8));
    assertThat(form.send(port).body()).isEqualTo("a é");
    assertThat(api.upload("/files/parts").send(port).body())
        .isEqualTo("café " + OrdersApi.FILE_IN_HEX);
  }

  @Test
  void noFilterChangesTheMethodThatRunsUnnoticed() throws IOException {
    for (String field : List.of("Path: /cases/async", "Base: /cases/", "Method: GET")) {
      String[] parts = field.split(": ", 2);
      assertThat(api.post("/cases/streamed", "{}").field(parts[0], parts[1]).send(port).body())
          .as(field)
          .contains("A filter has changed");
    }
    assertThat(RawHttpConnection.bare(port, OPEN, "Path: /orders/7").status()).isEqualTo(403);
    assertThat(conclusions).isEmpty();
    assertThat(
            api.post("/cases/streamed", "{}").field("X-Forwarded-Prefix", "/pay").send(port).body())
        .isEqualTo("one two");
  }

  @Test
  void peopleAndAgentsShareARoute() throws IOException {
    assertThat(
            RawHttpConnection.bare(port, "POST /cases/who", "Authorization: Bearer anns-token")
                .body())
        .isEqualTo("ann");
    assertThat(
            RawHttpConnection.bare(port, "POST /cases/who", "Authorization: Bearer guess").status())
        .isEqualTo(403);
    assertThat(api.post("/cases/who", "{}").send(port).body()).isEqualTo("agent-7");
  }

  @Test
  void theApplicationsMapperOfEveryExceptionIsPreferred() throws Exception {
    ExceptionMapper<Throwable> own =
        new ExceptionMapper<>() {
          @Override
          public Response toResponse(Throwable failure) {
            return Response.status(418).build();
          }
        };
    try (PermitVerifier verifier = api.verifier(MemoryConsumeStore.create()).build()) {
      PermitGate gate = PermitGate.builder(verifier).open("GET /health").build();
      ResourceConfig application = new ResourceConfig(Cases.class).register(PermitFeature.of(gate));
      application.register(own);
      ContainerRequest request =
          new ContainerRequest(
              URI.create("/"),
              URI.create("/health"),
              "GET",
              null,
              new MapPropertiesDelegate(),
              application);
      assertThat(new ApplicationHandler(application).apply(request).get().getStatus())
          .isEqualTo(418);
    }
  }
}
