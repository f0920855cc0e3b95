package dev.boundpermit.server.management;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Serves liveness, readiness and metrics. It has threads of its own, so that it answers however
 * busy the main server is. Its requests are neither logged nor counted.
 */
public final class ManagementServer implements AutoCloseable {
  private static final int THREADS = 16;
  private static final String JSON = "application/json";
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private record Answer(int status, String type, String body) {}

  private final JettyServer jetty;
  private final Monitoring monitoring;

  public ManagementServer(ListenAddress address, Monitoring monitoring) {
    this.monitoring = monitoring;
    jetty = new JettyServer("management", THREADS, ServerSettings.of(address), http -> {});
    // Nothing that it does is worth waiting for.
    jetty.server().setStopTimeout(0);
  }

  /** Returns the URL that it listens on. */
  public String start() throws Exception {
    List.of(new JvmMemoryMetrics(), new FileDescriptorMetrics(), new UptimeMetrics())
        .forEach(binder -> binder.bindTo(monitoring.meters()));
    return jetty.start(new Routes());
  }

  @Override
  public void close() {
    jetty.close();
  }

  private final class Routes extends Handler.Abstract {
    @Override
    public boolean handle(Request request, Response response, Callback done) {
      if (!List.of("GET", "HEAD").contains(request.getMethod())) {
        response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
        Response.writeError(request, response, done, 405, "This port takes GET and HEAD.");
        return true;
      }
      switch (String.valueOf(request.getHttpURI().getPath())) {
        case "/livez" ->
            send(
                CompletableFuture.completedFuture(
                    new Answer(200, JSON, "{\"status\":\"alive\"}\n")),
                response,
                done);
        case "/readyz" -> send(readiness(), response, done);
        case "/metrics" -> send(metrics(), response, done);
        default ->
            Response.writeError(
                request, response, done, 404, "This port serves /livez, /readyz and /metrics.");
      }
      return true;
    }

    private CompletableFuture<Answer> readiness() {
      return monitoring
          .readiness()
          .check()
          .thenApply(
              report -> new Answer(report.isReady() ? 200 : 503, JSON, report.toJson() + '\n'));
    }

    /** The checks run first, so that their gauges are current even if nobody asks for readiness. */
    private CompletableFuture<Answer> metrics() {
      return monitoring
          .readiness()
          .check()
          .thenApplyAsync(
              unused -> new Answer(200, PROMETHEUS_TEXT, monitoring.scrape()),
              jetty.server().getThreadPool());
    }

    private static void send(CompletableFuture<Answer> answer, Response response, Callback done) {
      var unused =
          answer.whenComplete(
              (ready, failure) -> {
                if (failure != null) {
                  done.failed(failure);
                  return;
                }
                response.setStatus(ready.status());
                response.getHeaders().put(HttpHeader.CONTENT_TYPE, ready.type());
                response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
                response.write(true, UTF_8.encode(ready.body()), done);
              });
    }
  }
}
