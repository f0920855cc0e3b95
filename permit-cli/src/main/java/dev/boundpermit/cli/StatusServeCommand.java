package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.StatusRegistry;
import dev.boundpermit.issuer.StatusRegistryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description =
        "Publishes a registry's status lists over HTTP, each signed when it is asked for.")
final class StatusServeCommand extends Subcommand {
  private static final System.Logger LOG = System.getLogger(StatusServeCommand.class.getName());

  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description =
          "The issuer's private key. It is read for each list, so it can be replaced at any time.")
  private Path key;

  @Mixin private RegistryOptions registry;
  @Mixin private Listening listening;

  StatusServeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    var unusedEarlyCheck = SigningKey.load(key);
    try (StatusRegistry open =
        registry.open().orElseThrow(() -> new FormatException("--status is missing"))) {
      Server server = new Server();
      HttpConfiguration http = new HttpConfiguration();
      http.setSendServerVersion(false);
      ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
      server.addConnector(connector);
      server.setHandler(new Lists(open));
      announce(listening.start(connector));
      server.join();
    }
    return Exit.HOLDS;
  }

  /** Goes by the path's last segment, so a proxy in front may strip the rest or leave it. */
  private final class Lists extends Handler.Abstract {
    private final StatusRegistry open;

    Lists(StatusRegistry open) {
      this.open = open;
    }

    @Override
    public boolean handle(
        org.eclipse.jetty.server.Request request,
        org.eclipse.jetty.server.Response response,
        Callback done) {
      String path = request.getHttpURI().getPath();
      Optional<String> token = Optional.empty();
      response.getHeaders().put("Cache-Control", "no-store");
      try {
        if (List.of("GET", "HEAD").contains(request.getMethod())) {
          token = signed(path.substring(path.lastIndexOf('/') + 1));
          response.setStatus(token.isPresent() ? 200 : 404);
        } else {
          response.setStatus(405);
          response.getHeaders().put("Allow", "GET, HEAD");
        }
      } catch (IOException | IllegalArgumentException | StatusRegistryException e) {
        LOG.log(
            System.Logger.Level.WARNING, "no list can be signed: " + Text.printable(e.toString()));
        response.setStatus(503);
      }
      token.ifPresent(
          unused -> response.getHeaders().put("Content-Type", "application/" + StatusList.TYPE));
      response.write(true, US_ASCII.encode(token.orElse("")), done);
      return true;
    }

    private Optional<String> signed(String name) throws IOException {
      // A list does not name its issuer, so any name will do.
      return PermitIssuer.builder()
          .issuer("lists")
          .key(SigningKey.load(key))
          .statusRegistry(open)
          .build()
          .statusList(name);
    }
  }
}
