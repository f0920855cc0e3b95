package dev.boundpermit.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.studio.StudioServer;
import dev.boundpermit.server.studio.StudioSettings;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What each page of the Studio costs as the ledger grows, and what a backtest costs the decider.
 */
final class StudioSpeed {
  private static final int AGENTS = 5;
  private static final int DAYS = 29;
  private static final int PROPOSALS = 20;
  private static final Pattern PROGRESS =
      Pattern.compile("<progress max=\"\\d+\" value=\"(\\d+)\"");
  private static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          no_undo: it is final
          bounds: {required: [payee, amount], numeric: {amount: {max: 5000}}}
          cost: {at: amount, currency: EUR}
          limits:
            - {name: company, window: month, amount: {EUR: 1000000000}}
            - {name: agent, per: [caller], window: day, amount: {EUR: 100000000}}
            - {name: payee, per: [payee], window: month, calls: 1000000}
          approval:
            - when: {cost_above: {EUR: 1000}}
      """;

  private StudioSpeed() {}

  static void run(Path folder) throws Exception {
    double seconds = 2;
    try (Company few = new Company(folder.resolve("few.db"), 1000);
        Company many = new Company(folder.resolve("many.db"), 1_000_000)) {
      // The first pass only warms the code up.
      for (boolean counts : List.of(false, true)) {
        for (int i = 0; i < few.pages.size(); i++) {
          Ratio ratio =
              Ratio.byTurns(few.page(i), many.page(i), seconds / 4, counts ? seconds : seconds / 4);
          if (counts) {
            ratio.atMost(
                2,
                "the page "
                    + few.pages.get(i).replaceAll("\\d{2,}[-\\d]*", "N")
                    + ": a million rows over a thousand");
          }
        }
      }
      many.backtest();
    }
  }

  /** A ledger of so many rows over a month, with its Studio. */
  private static final class Company implements AutoCloseable {
    private final AtomicReference<@Nullable Instant> past = new AtomicReference<>();
    private final Path file;
    private final Decider decider;
    private final StudioDatabase store;
    private final StudioServer server;
    private final HttpClient browser =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(new CookieManager())
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    private final String url;
    private String base = "";
    private final String token;
    private final List<String> pages;

    Company(Path file, int rows) throws Exception {
      this.file = file;
      Instant start = Instant.now().minus(Duration.ofDays(DAYS));
      past.set(start);
      InstantSource clock = () -> Objects.requireNonNullElseGet(past.get(), Instant::now);
      decider =
          Decider.builder()
              .policies(PolicySet.parse(POLICIES))
              .rateLimit(Long.MAX_VALUE)
              .clock(clock.withZone(ZoneOffset.UTC))
              .sqlite(file);
      String key =
          decider
              .principals()
              .add("admin", Principal.Settings.of(Role.ADMIN), Actor.named("operator"));
      int perDay = rows * 10 / 19 / DAYS + 1;
      for (int day = 1; day <= DAYS; day++) {
        past.set(start.plus(Duration.ofDays(day)));
        int first = day * perDay;
        Callers.run(
            Math.min(128, perDay), perDay, i -> pay(decider, first + i, i % 10 == 0 ? 9000 : 40));
      }
      past.set(null);
      long decision = pay(decider, 1, 40);
      long proposal =
          IntStream.range(0, PROPOSALS).mapToLong(i -> pay(decider, i, 2000)).max().orElseThrow();
      decider.anchors().signedBy(SigningKey.generate()).sign("issuer.example/ledger");

      store = StudioDatabase.sqlite(Path.of(file + ".studio.db"));
      server =
          new StudioServer(
              ServerSettings.of(new ListenAddress("127.0.0.1", 0)),
              new StudioSettings(null, null, List.of(), null, Clock.systemUTC()),
              decider,
              store);
      url = server.start(System.err::println);
      String overview = send("/sign-in", "key=" + key);
      base = overview.replaceFirst("(?s).*data-base=\"([^\"]*)\".*", "$1");
      token =
          "form_token="
              + overview.replaceFirst("(?s).*name=\"form_token\" value=\"([^\"]+)\".*", "$1");
      while (send("/overview", "").contains("still reading the ledger")) {
        Thread.sleep(500);
      }
      var unusedDraft = send("/drafts", token + "&name=draft");
      pages =
          List.of(
              "/overview",
              "/budgets",
              "/approvals",
              "/approvals/" + proposal,
              "/decisions",
              "/decisions?before=" + decision / 2,
              "/decisions?caller=agent-1&action_type=pay&verdict=PERMITTED",
              "/decisions?caller=agent-1&verdict=DRY_RUN",
              "/decisions?until=" + LocalDate.now(ZoneOffset.UTC).minusDays(DAYS / 2),
              "/decisions/" + decision,
              "/decisions/" + decision + "/receipt",
              "/unreported",
              "/rules",
              "/drafts",
              "/drafts/1",
              "/drafts/1/rules",
              "/drafts/1/ratify",
              "/versions",
              "/versions/1/verify",
              "/principals");
    }

    @CanIgnoreReturnValue
    private static long pay(Decider decider, int number, int amount) {
      Caller agent = Caller.named("agent-" + number % AGENTS);
      Decision decision =
          decider.decide(
              agent,
              ActionRequest.builder("pay")
                  .params(Map.of("payee", "payee-" + number % 20_000, "amount", amount))
                  .build());
      if (decision.kind() == Decision.Kind.PERMITTED) {
        decider.report(agent, Report.of(decision.id(), Report.Outcome.SUCCESS));
      }
      return decision.id();
    }

    Ratio.Side page(int number) {
      return () -> {
        var unused = send(pages.get(number), "");
      };
    }

    private String send(String path, String form) throws IOException, InterruptedException {
      HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + base + path));
      HttpResponse<String> response =
          browser.send(
              (form.isEmpty() ? request : request.POST(HttpRequest.BodyPublishers.ofString(form)))
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IllegalStateException(path + " answered " + response.statusCode());
      }
      return response.body();
    }

    /**
     * Returns the row that the page says that the backtest has reached, or -1 if none is running.
     */
    private long progress() throws IOException, InterruptedException {
      Matcher progress = PROGRESS.matcher(send("/drafts/1/backtest", ""));
      return progress.find() ? Long.parseLong(progress.group(1)) : -1;
    }

    /** The decisions go through a connection of their own, as those of another process do. */
    void backtest() throws Exception {
      try (Decider node =
          Decider.builder().storedPolicies().rateLimit(Long.MAX_VALUE).sqlite(file)) {
        Ratio.Side payments = () -> IntStream.range(0, 300).forEach(i -> pay(node, i, 40));
        payments.run();
        double[] slowdowns = new double[7];
        double[] stops = new double[slowdowns.length];
        for (int round = 0; round < slowdowns.length; round++) {
          double alone = Ratio.nanos(payments);
          var unusedStart = send("/drafts/1/backtest", token + "&action=run");
          long reached = 0;
          while (reached == 0) {
            Thread.sleep(20);
            reached = progress();
          }
          slowdowns[round] = Ratio.nanos(payments) / alone;
          if (progress() <= reached) {
            throw new IllegalStateException("the backtest showed no progress, or ended too soon");
          }
          stops[round] = Ratio.nanos(this::cancel) / 1e6;
        }
        Ratio.of(slowdowns)
            .show(
                "decide and report, one caller: during a backtest of a million rows, over with none");
        Ratio.of(stops)
            .show("milliseconds from cancelling that backtest until its thread has ended");
      }
    }

    private void cancel() throws IOException, InterruptedException {
      List<Thread> running =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().endsWith("backtest"))
              .toList();
      var unused = send("/drafts/1/backtest", token + "&action=cancel");
      for (Thread thread : running) {
        thread.join();
      }
    }

    @Override
    public void close() {
      server.close();
      store.close();
      decider.close();
    }
  }
}
