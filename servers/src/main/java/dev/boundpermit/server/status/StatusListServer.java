package dev.boundpermit.server.status;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.StatusRegistry;
import dev.boundpermit.issuer.StatusRegistryException;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.RequestLogEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Publishes a registry's status lists, and signs each one when it is asked for. */
public final class StatusListServer {
  private static final System.Logger LOG = System.getLogger(StatusListServer.class.getName());

  private static final int THREADS = 50;
  private static final Duration PROBE_DEADLINE = Duration.ofSeconds(3);

  private final JettyServer jetty;
  private final ListHandler lists;
  private final Probe probe;

  /** Gives the key for each list, so that a key's file can be replaced at any time. */
  public interface KeySource {
    /** Returns what {@link CheckedSigner#of} returned. */
    Signer get() throws IOException;
  }

  public StatusListServer(ServerSettings settings, StatusRegistry registry, KeySource key) {
    jetty = new JettyServer("status", THREADS, settings, http -> {});
    lists = new ListHandler(registry, key);
    probe =
        new Probe(
            "the registry",
            PROBE_DEADLINE,
            () -> {
              CheckedSigner.test(key.get());
              registry.checkReadable();
            });
  }

  /** Returns why no list could be signed now. */
  public Optional<String> failure() {
    return probe.failure().map(cause -> Text.printable(cause.toString()));
  }

  /** Returns the URL that it listens on. */
  public String start() throws Exception {
    return jetty.start(lists);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Takes no new request, and waits for those under way. */
  public void stop() {
    jetty.close();
  }

  /** Goes by the path's last segment, so a proxy in front may strip the rest or leave it. */
  private static final class ListHandler extends Handler.Abstract {
    private final StatusRegistry registry;
    private final KeySource key;

    ListHandler(StatusRegistry registry, KeySource key) {
      this.registry = registry;
      this.key = key;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
      RequestLogEntry.of(request).route("status-list");
      if (!List.of("GET", "HEAD").contains(request.getMethod())) {
        response.getHeaders().put("Allow", "GET, HEAD");
        Response.writeError(request, response, done, 405, "A status list takes GET and HEAD.");
        return true;
      }
      String path = Objects.toString(request.getHttpURI().getPath(), "");
      Optional<String> token;
      try {
        token = signed(path.substring(path.lastIndexOf('/') + 1));
      } catch (IOException
          | IllegalArgumentException
          | SigningException
          | StatusRegistryException e) {
        LOG.log(
            System.Logger.Level.WARNING, "no list can be signed: " + Text.printable(e.toString()));
        Response.writeError(request, response, done, 503, "No list can be signed now.");
        return true;
      }
      if (token.isEmpty()) {
        Response.writeError(request, response, done, 404, "There is no such status list.");
        return true;
      }
      response.getHeaders().put("Cache-Control", "no-store");
      response.getHeaders().put("Content-Type", "application/" + StatusList.TYPE);
      response.write(true, US_ASCII.encode(token.get()), done);
      return true;
    }

    private Optional<String> signed(String name) throws IOException {
      // A list does not name its issuer, so any name will do.
      return PermitIssuer.builder()
          .issuer("lists")
          .key(key.get())
          .statusRegistry(registry)
          .build()
          .statusList(name);
    }
  }
}
