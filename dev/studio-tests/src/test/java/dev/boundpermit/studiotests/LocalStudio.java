package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Decider;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.FinishedRequest;
import dev.boundpermit.server.studio.StudioServer;
import dev.boundpermit.server.studio.StudioSettings;
import dev.boundpermit.server.studio.signin.OpenIdSettings;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;

/** A shop and its Studio in this process, with a clock that a test can move. */
final class LocalStudio implements AutoCloseable {
  final Shop shop;
  final Drafts drafts;
  final StudioServer server;
  final String url;
  final int port;
  final Path file;
  final BlockingQueue<FinishedRequest> logged = new LinkedBlockingQueue<>();
  private final StudioDatabase database;
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private volatile Duration ahead = Duration.ZERO;
  private volatile Runnable onReadingTheClock = () -> {};

  LocalStudio(Path folder) throws Exception {
    this(folder, null, null);
  }

  LocalStudio(Path folder, URI publicUrl, OpenIdSettings openId) throws Exception {
    this(folder, publicUrl, openId, builder -> builder.sqlite(folder.resolve("decider.db")));
  }

  LocalStudio(
      Path folder, URI publicUrl, OpenIdSettings openId, Function<Decider.Builder, Decider> open)
      throws Exception {
    InstantSource time =
        () -> {
          onReadingTheClock.run();
          return Instant.now().plus(ahead);
        };
    Clock clock = time.withZone(ZoneOffset.UTC);
    shop = new Shop(builder -> open.apply(builder.clock(clock)));
    file = folder.resolve("studio.db");
    database = StudioDatabase.sqlite(file);
    drafts = new Drafts(database, clock);
    server =
        new StudioServer(
            new ServerSettings(new ListenAddress("127.0.0.1", 0), logged::add),
            new StudioSettings(
                publicUrl, shop.key, List.of(shop.key.verificationKey()), openId, clock),
            shop.decider,
            database);
    url = server.start(warnings::add);
    port = URI.create(url).getPort();
  }

  void skip(Duration time) {
    ahead = ahead.plus(time);
  }

  /** Lets a test hold up a thread of the Studio at the point where it asks for the time. */
  void onReadingTheClock(Runnable action) {
    onReadingTheClock = action;
  }

  long newDraft(String yaml) {
    return drafts.create("A draft", shop.versionInForce(), yaml, "lead");
  }

  String textOf(long draft) {
    return drafts.latest(draft).orElseThrow().yaml();
  }

  /** Returns a client that has signed in with a principal's key. */
  HttpVisitor visitor(String name) throws IOException {
    HttpVisitor visitor = new HttpVisitor(port);
    assertThat(visitor.signIn(shop.keyOf(name)).status()).isEqualTo(303);
    return visitor;
  }

  /** Returns a value that changes whenever the ledger, a draft or the set of sessions does. */
  List<Object> state() throws SQLException {
    return List.of(
        shop.decider.ledger().size(),
        drafts.list(),
        sql("SELECT count(*) FROM boundpermit_studio_session"));
  }

  /** Runs a statement on the Studio's own file, and returns the first value that it selects. */
  String sql(String statement, Object... values) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        PreparedStatement prepared = connection.prepareStatement(statement)) {
      for (int i = 0; i < values.length; i++) {
        prepared.setObject(i + 1, values[i]);
      }
      return prepared.execute() ? prepared.getResultSet().getString(1) : "";
    }
  }

  @Override
  public void close() {
    server.close();
    database.close();
    shop.close();
    assertThat(warnings).isEmpty();
  }
}
