package dev.boundpermit.server.studio;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.server.body.WholeBodyHandler;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.page.Templates;
import dev.boundpermit.server.studio.pages.ApprovalPages;
import dev.boundpermit.server.studio.pages.Backtests;
import dev.boundpermit.server.studio.pages.DecisionList;
import dev.boundpermit.server.studio.pages.DecisionPages;
import dev.boundpermit.server.studio.pages.DraftLookup;
import dev.boundpermit.server.studio.pages.DraftPages;
import dev.boundpermit.server.studio.pages.DraftRulePages;
import dev.boundpermit.server.studio.pages.History;
import dev.boundpermit.server.studio.pages.OverviewPages;
import dev.boundpermit.server.studio.pages.PrincipalPages;
import dev.boundpermit.server.studio.pages.RatifyPages;
import dev.boundpermit.server.studio.pages.RulePages;
import dev.boundpermit.server.studio.pages.TrialPages;
import dev.boundpermit.server.studio.pages.VersionPages;
import dev.boundpermit.server.studio.signin.Sessions;
import dev.boundpermit.server.studio.signin.SignInRoutes;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.store.IndexFollower;
import dev.boundpermit.server.studio.store.StudioDatabase;
import dev.boundpermit.server.studio.web.Dispatcher;
import dev.boundpermit.server.studio.web.Frame;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.SessionPaths;
import dev.boundpermit.server.studio.web.Site;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.jspecify.annotations.Nullable;

/** Serves the Studio. */
public final class StudioServer implements AutoCloseable {
  private static final int THREADS = 32;
  private static final Duration BODY_TIMEOUT = Duration.ofSeconds(30);

  /** A form spells some characters with three. */
  private static final int MOST_BODY_BYTES = 3 * DraftPages.MOST_YAML_BYTES + 64 * 1024;

  private final JettyServer jetty;
  private final IndexFollower follower;
  private final Backtests backtests;
  private final List<Route> routes = new ArrayList<>();
  private final Handler handler;

  public StudioServer(
      ServerSettings server, StudioSettings settings, Decider decider, StudioDatabase database)
      throws IOException {
    // The cache of fields would compare cookies, and not in constant time.
    jetty =
        new JettyServer(
            "studio",
            THREADS,
            SessionPaths.hiddenFromTheLog(server),
            http -> http.setHeaderCacheSize(0));
    Site site;
    Sessions sessions;
    try {
      site = site(URI.create(jetty.bind()), settings.publicUrl());
      sessions = new Sessions(decider, database, settings.key(), site, settings.clock());
    } catch (RuntimeException e) {
      jetty.close();
      throw e;
    }
    follower = new IndexFollower(decider, database);
    Drafts drafts = new Drafts(database, settings.clock());
    backtests = new Backtests(decider, drafts, settings.clock());
    Templates templates = new Templates(StudioServer.class);
    Frame frame =
        new Frame(templates, decider, settings.key() == null && decider.ledger().isSigned());
    History history = new History(new DecisionIndex(database), follower);
    DraftLookup lookup = new DraftLookup(decider, drafts);
    RulePages rules = new RulePages(decider, history);
    Stream.of(
            List.of(
                file(templates, "studio.css", "text/css"),
                file(templates, "studio.js", "text/javascript"),
                file(templates, "icon.svg", "image/svg+xml"),
                Route.get(
                    "/status",
                    Route.PEOPLE,
                    visit -> new Reply.Fragment("status", frame.status()))),
            new SignInRoutes(decider, sessions, site, settings.openId(), settings.clock()).routes(),
            new OverviewPages(decider, history, settings.clock()).routes(),
            new ApprovalPages(decider, history).routes(),
            new DecisionList(decider, history).routes(),
            new DecisionPages(decider, history, settings.trusted()).routes(),
            rules.routes(),
            new DraftPages(decider, drafts, lookup, backtests).routes(),
            new DraftRulePages(drafts, lookup, rules).routes(),
            new TrialPages(decider, lookup, backtests).routes(),
            new RatifyPages(decider, drafts, lookup).routes(),
            new VersionPages(decider, settings.trusted()).routes(),
            new PrincipalPages(decider).routes())
        .forEach(routes::addAll);
    handler =
        new SessionPaths(
            new WholeBodyHandler(
                new Dispatcher(routes, site, frame, sessions::find),
                MOST_BODY_BYTES,
                BODY_TIMEOUT));
  }

  private static Site site(URI own, @Nullable URI publicUrl) {
    if (publicUrl == null) {
      if (!FetchUrls.isLoopback(own)) {
        throw new FormatException(
            "off loopback, --public-url must say under which address people reach the Studio, such as https://studio.example");
      }
      return new Site(own, false);
    }
    var unused = FetchUrls.prefix("--public-url", publicUrl);
    if (!Objects.toString(publicUrl.getRawPath(), "").matches("/?")) {
      throw new FormatException(
          "--public-url has no path, since the Studio needs a host or a port of its own");
    }
    URI origin =
        URI.create(
            Text.lowerAscii(publicUrl.getScheme() + "://" + publicUrl.getRawAuthority())
                .replaceFirst("^(https://.*):443$", "$1"));
    return new Site(origin, origin.getScheme().equals("https") && own.getScheme().equals("http"));
  }

  private static Route file(Templates templates, String name, String mediaType) {
    Reply file =
        new Reply.Document(
            Map.of("Content-Type", mediaType + "; charset=utf-8"), templates.resource(name));
    return Route.open("GET", '/' + name, visit -> file);
  }

  /** Returns every route that it serves. */
  public List<Route> routes() {
    return List.copyOf(routes);
  }

  /**
   * Starts to answer, and returns the URL that it listens on.
   *
   * @param warnings is told of each failure in the background
   */
  public String start(Consumer<String> warnings) throws Exception {
    follower.start(warnings);
    return jetty.start(handler);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  @Override
  public void close() {
    backtests.close();
    follower.close();
    jetty.close();
  }
}
