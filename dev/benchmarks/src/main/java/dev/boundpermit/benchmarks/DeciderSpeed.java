package dev.boundpermit.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.fixtures.TcpForwarder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** The decision point: over HTTP beside onedoor's, and with a long ledger beside a short one. */
final class DeciderSpeed {
  private static final int CALLERS = 16;
  private static final int PAIRS_IN_A_TURN = 20;
  private static final int MILLION = 1_000_000;
  static final String POLICIES =
      """
      policies:
        - {action_type: pay, tier: 2, dry_run: false, compensating_command: undo, cost_param: amount, effects: [money],
           caps: {daily_rate: 100000000, eur_day: 1000000000},
           bounds: {required: [amount, payee], numeric: {amount: {min: 0.01, max: 2000}}}}
      effects:
        money: {min_tier: 2, caps: {eur_month: 1000000000}}
      """;
  private static final String DECIDE =
      DecisionService.call(
          DecisionService.AGENT,
          "POST /v1/decide",
          "{\"action_type\":\"pay\",\"params\":{\"amount\":\"40.00\",\"payee\":\"webshop\"}}");

  private static final String POLICIES_WITH_PERMITS =
      """
      policies:
        - {action_type: pay, tier: 2, dry_run: false, no_undo: it is final, bounds: {required: [amount, payee]},
           cost: {at: amount, currency: EUR}, limits: [{name: recent, window: 10m, amount: {EUR: "1000000000"}}],
           present_bound: "https://payments.example", bound_permit_action_type: pay/1, currentness: status-checked}
      """;
  private static final String DECIDE_FOR_A_PERMIT =
      DecisionService.call(
          DecisionService.AGENT,
          "POST /v1/decide",
          """
          {"action_type":"pay","params":{"amount":"40.00","payee":"webshop"},
           "presented_audience":"https://payments.example","presenter_key_thumbprint":"%s"}"""
              .formatted(SigningKey.generate().verificationKey().thumbprint()));

  private DeciderSpeed() {}

  static void overHttp(Path folder) throws Exception {
    Optional<String> python = Onedoor.python();
    if (python.isEmpty()) {
      return;
    }
    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    Files.writeString(folder.resolve("key.jwk"), SigningKey.generate().toPrivateJwk());
    try (DecisionService onedoor = DecisionService.onedoor(folder, python.get())) {
      // Under load some of its reports fail. They count as done, in its favour.
      AtomicLong failed = new AtomicLong();
      AtomicLong all = new AtomicLong();
      Ratio.Side theirs =
          pairs(
              onedoor.ready(),
              DECIDE,
              reply -> {
                all.incrementAndGet();
                failed.addAndGet(reply.status() == 200 ? 0 : 1);
              });
      against(theirs, folder, 10, "unsigned as onedoor's is", "--db", "plain.db");
      against(theirs, folder, 12, "with every row signed", "--db", "signed.db", "--key", "key.jwk");
      Ratio.of(failed.doubleValue() / all.doubleValue())
          .show("the share of onedoor's reports that failed");
    }
  }

  static void onADistantDatabase(Path folder) throws Exception {
    onADistantDatabase(folder, "three caps", POLICIES, DECIDE);
    onADistantDatabase(
        folder,
        "revocable permits and a rolling limit",
        POLICIES_WITH_PERMITS,
        DECIDE_FOR_A_PERMIT);
  }

  /** One service takes turns with and without the delay, through the same relay. */
  private static void onADistantDatabase(Path folder, String name, String policies, String decide)
      throws Exception {
    Files.writeString(folder.resolve("policies.yaml"), policies);
    Files.writeString(folder.resolve("key.jwk"), SigningKey.generate().toPrivateJwk());
    try (StoreServer server = PostgresServer.started();
        TcpForwarder network = new TcpForwarder(server);
        DecisionService service =
            DecisionService.ours(
                folder,
                List.of(),
                List.of("--issuer", Agent.ISSUER, "--rate-limit", Integer.MAX_VALUE),
                List.of("--db", network.url(), "--key", "key.jwk"),
                List.of("--public-url", "https://issuer.example"))) {
      Ratio.Side pairs = pairs(service.ready(), decide, DeciderSpeed::requireExecuted);
      Function<Duration, Ratio.Side> delayed =
          delay ->
              () -> {
                network.delay(delay);
                pairs.run();
              };
      Ratio.times(150, pairs).run();
      Ratio.byTurns(delayed.apply(Duration.ofMillis(1)), delayed.apply(Duration.ZERO), 3, 14)
          .atLeast(
              0.7,
              name + ", on PostgreSQL: the rate with 1 ms added to each round trip, over none");
      long before = network.roundTrips();
      int count = 10 * CALLERS * PAIRS_IN_A_TURN;
      Ratio.of(count * 1e9 / Ratio.nanos(Ratio.times(10, delayed.apply(Duration.ofMillis(1)))))
          .show("decisions with their reports in a second, with that delay");
      Ratio.of((network.roundTrips() - before) / (double) count).show("round trips for each");
    }
  }

  private static void requireExecuted(Reply reply) {
    if (!reply.body().contains("\"executed\"")) {
      throw new IllegalStateException("a call failed: " + reply);
    }
  }

  static void onALongLedger(Path folder) throws Exception {
    Decider.Builder settings =
        Decider.builder()
            .policies(PolicySet.parse(POLICIES))
            .issuer(Agent.ISSUER)
            .rateLimit(Long.MAX_VALUE);
    try (Decider old = settings.sqlite(folder.resolve("long.db"))) {
      Callers.run(128, MILLION / 2, i -> decideAndReport(old));
      double[] rounds = new double[15];
      for (int round = 0; round < rounds.length; round++) {
        try (Decider young = settings.sqlite(folder.resolve(round + ".db"))) {
          Callers.run(CALLERS, 500, i -> decideAndReport(young));
          rounds[round] =
              Ratio.nanos(() -> Callers.run(CALLERS, 2000, i -> decideAndReport(old)))
                  / Ratio.nanos(() -> Callers.run(CALLERS, 2000, i -> decideAndReport(young)));
        }
      }
      Ratio.of(rounds)
          .atMost(
              1.5,
              "decide and report, 16 callers: a ledger of a million rows over one of a thousand");
    }
    List<Object> permit =
        List.of(
            Benchmarks.java(),
            "-Xmx64m",
            "-XX:+ExitOnOutOfMemoryError",
            "dev.boundpermit.cli.Main",
            "decider");
    var unusedExport =
        ChildProcess.start(folder, permit, "export", "--db", "long.db", "--out", "export.jsonl")
            .result();
    Fields checked =
        new Fields(
            StrictJson.object(
                ChildProcess.start(folder, permit, "verify", "export.jsonl", "--json").result(),
                JsonLimits.DEFAULT));
    Ratio.of(checked.object("rows").count("absent") / (double) MILLION)
        .atLeast(1, "millions of ledger rows exported and checked in a heap of 64 MB");
  }

  private static void against(
      Ratio.Side theirs, Path folder, double target, String how, Object... options)
      throws Exception {
    try (DecisionService service =
        DecisionService.ours(
            folder,
            List.of(),
            "--issuer",
            Agent.ISSUER,
            "--rate-limit",
            Integer.MAX_VALUE,
            List.of(options))) {
      Ratio.Side ours = pairs(service.ready(), DECIDE, DeciderSpeed::requireExecuted);
      Ratio.times(250, ours).run();
      Ratio.byTurns(ours, theirs, 3, 10)
          .atLeast(
              target, "decide and report over HTTP, 16 callers, " + how + ": times onedoor's rate");
    }
  }

  /** Each caller has one connection for a turn, or until a failure closes it. */
  private static Ratio.Side pairs(int port, String decide, Consumer<Reply> reported) {
    return () ->
        Callers.run(
            CALLERS,
            CALLERS,
            caller -> {
              for (int done = 0; done < PAIRS_IN_A_TURN; ) {
                try (RawHttpConnection line = new RawHttpConnection(port)) {
                  Reply reply;
                  do {
                    Object intent =
                        requireNonNull(
                            DecisionService.json(line.write(decide).read()).get("intent_audit_id"));
                    reply =
                        line.write(
                                DecisionService.call(
                                    DecisionService.AGENT,
                                    "POST /v1/report",
                                    "{\"intent_audit_id\":" + intent + ",\"outcome\":\"success\"}"))
                            .read();
                    reported.accept(reply);
                  } while (++done < PAIRS_IN_A_TURN && reply.status() == 200);
                }
              }
            });
  }

  static void decideAndReport(Decider decider) {
    Caller caller = Caller.named("agent-7");
    Decision decision =
        decider.decide(
            caller,
            ActionRequest.builder("pay")
                .params(Map.of("amount", "40.00", "payee", "webshop"))
                .build());
    decider.report(caller, Report.of(decision.id(), Report.Outcome.SUCCESS));
  }
}
