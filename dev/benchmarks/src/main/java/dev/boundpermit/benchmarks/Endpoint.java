package dev.boundpermit.benchmarks;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/**
 * One endpoint on Jetty, in a process of its own: behind the filter, and at {@code /bare} with no
 * filter.
 */
public final class Endpoint extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private Endpoint() {}

  /** Takes the port and the store's URL. */
  public static void main(String[] args) throws Exception {
    PermitVerifier verifier =
        PermitVerifier.builder()
            .trust(Trust.load(Path.of("trust.yaml")))
            .store(store(args[1]))
            .confirmationKey(SigningKey.load(Path.of("recipient.jwk")))
            .build();
    ServletContextHandler context = new ServletContextHandler();
    context.addFilter(
        PermitFilter.builder(verifier).build(), "/v1/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(new Endpoint(), "/*");
    Server server =
        new Server(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])));
    server.setHandler(context);
    server.start();
    System.out.println("listening");
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setStatus(201);
    response.setContentType("application/json");
    response
        .getOutputStream()
        .print("{\"read\":" + request.getInputStream().readAllBytes().length + '}');
  }

  private static ConsumeStore store(String url) {
    if (url.startsWith("jdbc:")) {
      HikariConfig pool = new HikariConfig();
      pool.setJdbcUrl(url);
      return JdbcConsumeStore.postgres(new HikariDataSource(pool));
    } else if (url.startsWith("redis:")) {
      return RedisConsumeStore.connect(url);
    }
    return url.equals("memory")
        ? MemoryConsumeStore.create()
        : JdbcConsumeStore.sqlite(Path.of(url));
  }
}
