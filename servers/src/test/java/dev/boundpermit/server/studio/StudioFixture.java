package dev.boundpermit.server.studio;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.studio.store.StudioDatabase;
import dev.boundpermit.server.studio.web.Visit;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A decider whose clock tests can move, the Studio's store, and an admin who is signed in. */
public final class StudioFixture implements AutoCloseable {
  public static final Actor OPERATOR = Actor.named("operator");
  public static final Caller AGENT = Caller.named("agent");
  public static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          no_undo: it is paid
          bounds: {required: [amount, currency], strict_params: false}
          cost: {at: amount, currency_at: currency}
          limits: [{name: daily, per: [caller], window: day, amount: {USD: 100}}]
        - {action_type: ask, tier: 3, dry_run: false, bounds: {strict_params: false}}
      """;

  public volatile Instant now = Instant.parse("2027-03-10T12:00:00Z");
  public final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  public final Decider decider;
  public final StudioDatabase database;

  private final HttpClient http =
      HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
  private StudioServer server;
  private String url;

  /** Opens the decider.db in a folder, or makes one that has no policies. */
  public StudioFixture(Path folder) {
    decider =
        Decider.builder()
            .createIfMissing()
            .key(SigningKey.generate())
            .clock(clock)
            .rateLimit(Long.MAX_VALUE)
            .sqlite(folder.resolve("decider.db"));
    database = StudioDatabase.sqlite(folder.resolve("studio.db"));
  }

  public void ratify(String policies) {
    decider.versions().ratify(PolicySet.parse(policies), OPERATOR);
  }

  @CanIgnoreReturnValue
  public Decision ask(Caller agent, String type, Map<String, Object> params) {
    return decider.decide(agent, ActionRequest.builder(type).params(params).build());
  }

  @CanIgnoreReturnValue
  public Decision pay(Object dollars) {
    return ask(AGENT, "pay", Map.of("amount", dollars, "currency", "USD"));
  }

  void signIn() throws Exception {
    server =
        new StudioServer(
            ServerSettings.of(new ListenAddress("127.0.0.1", 0)),
            new StudioSettings(null, null, List.of(), null, clock),
            decider,
            database);
    url = server.start(System.err::println);
    String key = decider.principals().add("lead", Principal.Settings.of(Role.ADMIN), OPERATOR);
    String home =
        post("/sign-in", Map.of("key", key)).headers().firstValue("Location").orElseThrow();
    url += home.replaceFirst("/$", "");
  }

  /** Returns a page, which must have been served. */
  String page(String path) throws Exception {
    HttpResponse<String> reply = send(HttpRequest.newBuilder(URI.create(url + path)));
    assertThat(reply.statusCode()).as(path + '\n' + reply.body()).isEqualTo(200);
    return reply.body();
  }

  /** Sends the hidden fields of a page, and these. */
  @CanIgnoreReturnValue
  HttpResponse<String> submit(String page, String path, Map<String, String> typed)
      throws Exception {
    Map<String, String> values = new HashMap<>();
    Pattern.compile("type=\"hidden\" name=\"(\\w+)\" value=\"([^\"]*)\"")
        .matcher(page)
        .results()
        .forEach(field -> values.put(field.group(1), field.group(2)));
    values.putAll(typed);
    return post(path, values);
  }

  @CanIgnoreReturnValue
  HttpResponse<String> post(String path, Map<String, String> values) throws Exception {
    return send(
        HttpRequest.newBuilder(URI.create(url + path))
            .POST(HttpRequest.BodyPublishers.ofString(Visit.link("", values).substring(1))));
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
    database.close();
    decider.close();
  }
}
