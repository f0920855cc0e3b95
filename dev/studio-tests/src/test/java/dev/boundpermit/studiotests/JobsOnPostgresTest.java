package dev.boundpermit.studiotests;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Two Studios on PostgreSQL, behind an nginx that gives them the requests in turn. */
@NeedsServers
class JobsOnPostgresTest extends JobsContract {
  private static final String NGINX =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      error_log stderr notice;
      events {}
      http {
        access_log off;
        client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
        upstream studios { server 127.0.0.1:%d; server 127.0.0.1:%d; }
        server {
          listen 127.0.0.1:%d;
          location / { proxy_pass http://studios; proxy_set_header Host $http_host; }
        }
      }
      """;

  private final List<ChildProcess> studios = new ArrayList<>();
  private PostgresServer postgres;
  private HikariDataSource pool;
  private ChildProcess nginx;
  private int port;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    postgres = PostgresServer.started();
    pool = new HikariDataSource();
    pool.setJdbcUrl(postgres.url());
    deployment =
        new Deployment(folder, new Shop(builder -> builder.postgres(pool)), postgres.url());
    port = Ports.claim();
    url = "http://127.0.0.1:" + port;
    List<Integer> ports = List.of(Ports.claim(), Ports.claim());
    // Both start at once, so both try to create the tables.
    for (int own : ports) {
      studios.add(deployment.studio(own, "--public-url", url));
    }
    for (ChildProcess studio : studios) {
      studio.awaitOutput("listening");
    }
    Path settings = folder.resolve("nginx.conf");
    Files.writeString(settings, NGINX.formatted(ports.get(0), ports.get(1), port));
    nginx = ChildProcess.start(folder, "nginx", "-p", folder, "-c", settings, "-e", "stderr");
    Polling.until("nginx answers", () -> new HttpVisitor(port).get("/sign-in").status() == 200);
  }

  /** The next request goes to the other Studio anyway, so this checks that both are in use. */
  @Override
  void changeProcess() throws IOException {
    for (ChildProcess studio : studios) {
      Polling.until("each Studio has served a page", () -> studio.output().contains("\"GET\""));
    }
  }

  @AfterAll
  void stop() throws IOException {
    nginx.close();
    deployment.close();
    pool.close();
    postgres.close();
  }
}
