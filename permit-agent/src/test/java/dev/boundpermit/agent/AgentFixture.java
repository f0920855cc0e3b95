package dev.boundpermit.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.agent.internal.decider.DeciderConnection;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.InProcessConnection;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real decider and a real recipient, with a link to the decider that a test can break. */
abstract class AgentFixture {
  static final Caller CALLER = Caller.named("agent-7");
  static final Actor APPROVER = Actor.adminKey("approver");
  static final String POLICIES =
      """
      policies:
        - &tool
          action_type: tool
          tier: 2
          dry_run: false
          no_undo: it is a test
          cost_param: amount
          caps: {eur_day: 100000}
          bounds: {required: [amount], optional: [to], numeric: {amount: {max: 1000}}}
          approval: [{when: {cost_above: {EUR: 600}}}]
        - {<<: *tool, action_type: unpermitted}
        - <<: *tool
          action_type: pay
          approval: [{when: {cost_above: {EUR: 400}}}]
          present_bound: https://payments.example
          bound_permit_action_type: pay/1
          confirmed_by: [%s]
        - {action_type: observed, tier: 0}
        - {action_type: rehearsed, tier: 1, no_undo: it is a test, bounds: {required: [amount]}}
      """;

  @TempDir Path folder;
  final AdjustableClock clock = new AdjustableClock();
  private final SigningKey issuer = SigningKey.generate();
  final SigningKey key = SigningKey.generate();
  final AtomicInteger runs = new AtomicInteger();
  final Tool tool = () -> ToolResult.success("run " + runs.incrementAndGet());
  final ExecutorService threads = Executors.newCachedThreadPool();

  /**
   * These are given the name of a call to the decider, and say whether it or its answer is lost.
   */
  volatile Predicate<String> losesCall = call -> false;

  volatile Predicate<String> losesAnswer = call -> false;

  Decider decider;
  PaymentsApi api;
  private final List<Agent> agents = new ArrayList<>();

  @BeforeEach
  void start() throws IOException {
    api = new PaymentsApi(folder, issuer, key, clock);
    // A store can vouch only for permits that are well younger than itself.
    clock.advance(Duration.ofMinutes(2));
    decider = openDecider("decider.db");
  }

  Decider openDecider(String file) {
    return Decider.builder()
        .policies(PolicySet.parse(POLICIES.formatted(api.key.verificationKey().toJwk())))
        .issuer("https://issuer.example")
        .key(issuer)
        .clock(clock)
        // Noon, so that no test crosses a midnight that would free the day's budget.
        .zone(ZoneOffset.ofHours(12 - clock.instant().atZone(ZoneOffset.UTC).getHour()))
        .sqlite(folder.resolve(file));
  }

  @AfterEach
  void stop() {
    agents.forEach(Agent::close);
    threads.shutdownNow();
    api.close();
    decider.close();
  }

  Agent.Builder settings() {
    return Agent.builder()
        .decider(new DeciderClient(unreliable(new InProcessConnection(decider, CALLER))))
        .journal(journal())
        .key(key)
        .recipient(Recipient.of(PaymentsApi.AUDIENCE, api.url(), api.key.verificationKey()))
        .clock(clock)
        .approvalWait(Duration.ZERO);
  }

  /** For tests in which an answer never comes. */
  Agent.Builder impatient() {
    return settings().deciderTimeout(Duration.ofMillis(1)).apiTimeout(Duration.ofMillis(700));
  }

  Path journal() {
    return folder.resolve("journal.db");
  }

  Agent agent() {
    return agent(settings());
  }

  Agent agent(Agent.Builder settings) {
    Agent agent = settings.build();
    agents.add(agent);
    return agent;
  }

  private DeciderConnection unreliable(DeciderConnection real) {
    return (DeciderConnection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DeciderConnection.class},
            (proxy, method, arguments) -> {
              if (losesCall.test(method.getName())) {
                throw new DeciderFault(DeciderFault.Kind.NOT_SENT, "the decider is down");
              }
              try {
                Object answer = method.invoke(real, arguments);
                if (losesAnswer.test(method.getName())) {
                  throw new DeciderFault(DeciderFault.Kind.LOST, "the answer was lost");
                }
                return answer;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  static Predicate<String> once(String call) {
    AtomicBoolean isLeft = new AtomicBoolean(true);
    return name -> name.equals(call) && isLeft.getAndSet(false);
  }

  static ToolCall.Builder call(int amount) {
    return ToolCall.builder("tool").params(Map.of("amount", amount));
  }

  ApiCall payment(int amount, String idempotencyKey) throws Exception {
    return payment("pay/1", amount, idempotencyKey);
  }

  ApiCall payment(String type, int amount, String idempotencyKey) throws Exception {
    String body = "{\"amount\":" + amount + "}";
    ApiCall.Builder call =
        ApiCall.builder(
            type,
            Action.parse(body),
            HttpRequest.newBuilder(api.url().resolve("/pay"))
                .header("Authorization", "Bearer the-apis-own-secret")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build());
    return (idempotencyKey == null ? call : call.idempotencyKey(idempotencyKey)).build();
  }

  int spent() {
    return decider.budgets().all("").budgets().stream()
        .mapToInt(budget -> budget.consumed().intValueExact())
        .sum();
  }

  /** Returns the values that the ledger's rows of one kind have for a member. */
  List<Object> ledger(String kind, String member) throws IOException {
    Path export = folder.resolve("ledger-" + UUID.randomUUID() + ".jsonl");
    decider.ledger().export(export);
    return Files.readAllLines(export).stream()
        .map(line -> StrictJson.object(line, JsonLimits.HIGHEST))
        .filter(row -> kind.equals(row.get("kind")))
        .map(row -> row.get(member))
        .toList();
  }

  List<Object> reports() throws IOException {
    return ledger("exec_result", "outcome");
  }

  List<JournalFile.Call> unfinished() {
    try (JournalFile file = JournalFile.open(journal())) {
      return file.unfinished();
    }
  }

  /** Waits for work in the background. The limit is only there to end a test that has failed. */
  static void until(Callable<Boolean> condition) throws Exception {
    for (long end = System.nanoTime() + 20_000_000_000L; !condition.call(); Thread.sleep(10)) {
      assertThat(end - System.nanoTime()).as("the time left to wait").isPositive();
    }
  }

  static Requester requester(BooleanSupplier isWaiting, Predicate<Outcome> delivery) {
    return new Requester() {
      @Override
      public boolean isWaiting() {
        return isWaiting.getAsBoolean();
      }

      @Override
      public boolean deliver(Outcome outcome) {
        return delivery.test(outcome);
      }
    };
  }
}
