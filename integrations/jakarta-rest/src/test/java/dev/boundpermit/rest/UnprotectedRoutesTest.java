package dev.boundpermit.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.startup.Tomcat;
import org.glassfish.jersey.jdkhttp.JdkHttpServerFactory;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.servlet.ServletContainer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application below {@code /api}, of which only a part needs a permit. */
public class UnprotectedRoutesTest {
  private static final Agent AGENT = new Agent();
  private static final Tomcat TOMCAT = new Tomcat();
  private static final BlockingQueue<Throwable> ESCAPED = new LinkedBlockingQueue<>();

  private static PermitVerifier verifier;
  private static HttpServer jdk;
  private static int port;

  /** Two protected methods, and two that need no permit. */
  @Path("/")
  public static class Resources {
    @POST
    @Path("orders")
    public String order() {
      return "ordered";
    }

    @GET
    @Path("orders")
    public String list() {
      return "listed";
    }

    @GET
    @Path("staff")
    public String staff() {
      throw new SecurityException();
    }

    @GET
    @Path("language")
    public String language(@Context HttpHeaders headers) {
      return headers.getAcceptableLanguages().toString();
    }
  }

  /** Catches exceptions outside Jersey, as a servlet filter would. */
  private static final class Container extends ServletContainer {
    private static final long serialVersionUID = 1L;

    Container(ResourceConfig application) {
      super(application);
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      try {
        super.service(request, response);
      } catch (ServletException e) {
        ESCAPED.add(e.getCause());
      }
    }
  }

  @BeforeAll
  static void start(@TempDir java.nio.file.Path folder) throws Exception {
    Logger.getLogger("").setLevel(Level.OFF);
    Trust trust =
        Trust.parseYaml(
            """
            audience: %s
            action_types:
              create: {route: POST /api/orders, max_lifetime_seconds: 600}
              probe: {route: HEAD /api/orders, max_lifetime_seconds: 600}
            issuers:
              - {issuer: "%s", keys: [%s], may_grant: {create: [], probe: []}}
            presenter_keys: [%s]
            """
                .formatted(
                    Agent.AUDIENCE,
                    Agent.ISSUER,
                    AGENT.issuerKey.verificationKey().toJwk(),
                    AGENT.key.verificationKey().toJwk()));
    verifier = PermitVerifier.builder().trust(trust).store(MemoryConsumeStore.create()).build();
    PermitGate gate = PermitGate.builder(verifier).protect("/api/orders").build();
    jdk =
        JdkHttpServerFactory.createHttpServer(
            URI.create("http://127.0.0.1:0/api"), application(gate));
    TOMCAT.setBaseDir(folder.toString());
    TOMCAT.setPort(0);
    TOMCAT.getConnector().setProperty("address", "127.0.0.1");
    org.apache.catalina.Context context = TOMCAT.addContext("", null);
    Tomcat.addServlet(context, "jersey", new Container(application(gate)));
    context.addServletMappingDecoded("/api/*", "jersey");
    TOMCAT.start();
    port = TOMCAT.getConnector().getLocalPort();
  }

  @AfterAll
  static void stop() throws Exception {
    jdk.stop(0);
    TOMCAT.stop();
    TOMCAT.destroy();
    verifier.close();
  }

  @Test
  void aPathParameterCannotStandForTheSlashAfterTheBase() throws IOException {
    assertThat(RawHttpConnection.bare(port, "POST /api;orders").status()).isEqualTo(403);
  }

  @Test
  void inTheJdksServerNorCanAnyOtherCharacter() throws IOException {
    Reply reply = RawHttpConnection.bare(jdk.getAddress().getPort(), "POST /apiXorders");
    // Newer JDKs match a context by whole segments.
    assertThat(reply.status()).isIn(403, 404);
  }

  @Test
  void aHeadRequestWithAPermitIsServedByTheGetMethod() throws IOException {
    PermitRequest probe =
        AGENT.order(AGENT.grant("probe", "{}")).to("HEAD", "/api/orders").body(new byte[0]);
    try (RawHttpConnection caller = new RawHttpConnection(port)) {
      assertThat(caller.write(probe.text()).readThrough("\r\n")).startsWith("HTTP/1.1 200");
    }
  }

  @Test
  void anExceptionOfAnUnprotectedRouteStillReachesTheContainer() throws Exception {
    Reply reply = RawHttpConnection.bare(port, "GET /api/staff");
    assertThat(reply.status() + reply.field(VerifiedCall.OUTCOME)).isEqualTo("500");
    assertThat(ESCAPED.poll(60, TimeUnit.SECONDS)).isInstanceOf(SecurityException.class);
  }

  @Test
  void jerseyStillAnswersAMalformedHeaderThere() throws IOException {
    assertThat(RawHttpConnection.bare(port, "GET /api/language", "Accept-Language: ;=").status())
        .isEqualTo(400);
  }

  private static ResourceConfig application(PermitGate gate) {
    return new ResourceConfig(Resources.class).register(PermitFeature.of(gate));
  }
}
