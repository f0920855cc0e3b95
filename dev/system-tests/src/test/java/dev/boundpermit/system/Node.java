package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import jakarta.servlet.http.HttpServlet;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** A recipient in a process of its own, which writes each effect to a file before it answers. */
final class Node {
  private Node() {}

  static ChildProcess start(Path folder, Container container, int port, String storeUrl)
      throws IOException {
    return start(folder, container, port, storeUrl, List.of());
  }

  /** The flag {@code -Dbody.timeout} sets the filter's timeout in seconds. */
  static ChildProcess start(
      Path folder, Container container, int port, String storeUrl, List<String> flags)
      throws IOException {
    return ChildProcess.java(folder, flags, Node.class.getName(), container, port, storeUrl)
        .awaitOutput("listening");
  }

  /** Returns each effect's permit id and action id. */
  static List<String> effects(Path folder) throws IOException {
    Path file = folder.resolve("effects");
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  public static void main(String[] args) throws Exception {
    PermitFilter filter =
        PermitFilter.builder(
                PermitVerifier.builder()
                    .trust(Trust.load(Path.of("trust.yaml")))
                    .store(open(args[2]))
                    .confirmationKey(SigningKey.load(Path.of("recipient.jwk")))
                    .build())
            .bodyTimeout(Duration.ofSeconds(Long.getLong("body.timeout", 2)))
            .build();
    OutputStream effects =
        Files.newOutputStream(
            Path.of("effects"), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    HttpServlet bank =
        Application.servlet(
            (request, response) -> {
              String id = UUID.randomUUID().toString();
              effects.write(
                  (PermitFilter.verified(request).orElseThrow().permit().id() + ' ' + id + '\n')
                      .getBytes(UTF_8));
              String awaited = request.getHeader("Await-File");
              Polling.until(
                  "the test goes on", () -> awaited == null || Files.exists(Path.of(awaited)));
              response.setStatus(201);
              response.getWriter().print(id);
            });
    Container.valueOf(args[0])
        .start(
            Integer.parseInt(args[1]),
            Path.of("").toAbsolutePath(),
            context -> Container.install(context, bank, filter));
    System.out.println("listening");
    Thread.currentThread().join();
  }

  static ConsumeStore open(String url) {
    if (url.startsWith("redis")) {
      return RedisConsumeStore.connect(url);
    } else if (url.startsWith("jdbc:sqlite:")) {
      return JdbcConsumeStore.sqlite(Path.of(url.substring("jdbc:sqlite:".length())));
    }
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    return url.startsWith("jdbc:postgresql:")
        ? JdbcConsumeStore.postgres(pool)
        : JdbcConsumeStore.mysql(pool);
  }
}
