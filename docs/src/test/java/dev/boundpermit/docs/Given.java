package dev.boundpermit.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;

/** What the manual's examples take for granted: a request that the README's trust verifies. */
public final class Given {
  public static final String BODY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";
  public static final URI URL = URI.create("https://payments.example/v1/transfers");

  private Given() {}

  public static String permit() throws IOException {
    return PermitIssuer.builder()
        .issuer("https://issuer.example")
        .key(SigningKey.load(Path.of("issuer.jwk")))
        .build()
        .mint(
            Grant.builder()
                .subject("agent-7")
                .audience("https://payments.example")
                .presenter(VerificationKey.load(Path.of("agent.pub.jwk")))
                .action("payments.transfer/1", Action.parse(BODY))
                .build())
        .token();
  }

  public static Map<String, List<String>> headers() throws IOException {
    return lines(
        RequestSigner.of(SigningKey.load(Path.of("agent.jwk")))
            .fields("POST", URL, BODY.getBytes(UTF_8), permit()));
  }

  public static Map<String, List<String>> lines(Map<String, String> fields) {
    Map<String, List<String>> lines = new HashMap<>();
    fields.forEach((name, value) -> lines.put(name, List.of(value)));
    return lines;
  }

  public static Request request(Map<String, List<String>> headers) {
    return Request.builder("POST", URL.getHost(), URL.getPath())
        .headers(headers)
        .body(BODY.getBytes(UTF_8))
        .build();
  }

  public static PermitVerifier.Builder verifier() throws IOException {
    return PermitVerifier.builder()
        .trust(Trust.load(Path.of("trust.yaml")))
        .store(MemoryConsumeStore.create());
  }

  /**
   * Starts a servlet that answers 201 behind these filters, and returns the URL for transfers. It
   * does not keep a failed example alive.
   */
  public static URI serve(Consumer<ServletContext> filters) throws Exception {
    ServletContextHandler context = new ServletContextHandler();
    context.addServletContainerInitializer((classes, servlets) -> filters.accept(servlets));
    context.addServlet(
        new HttpServlet() {
          @Override
          protected void service(HttpServletRequest request, HttpServletResponse response) {
            response.setStatus(201);
          }
        },
        "/*");
    QueuedThreadPool threads = new QueuedThreadPool();
    threads.setDaemon(true);
    Server server = new Server(threads, new ScheduledExecutorScheduler("timer", true), null);
    ServerConnector connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    server.addConnector(connector);
    server.setHandler(context);
    server.start();
    return URI.create("http://127.0.0.1:" + connector.getLocalPort() + URL.getPath());
  }
}
