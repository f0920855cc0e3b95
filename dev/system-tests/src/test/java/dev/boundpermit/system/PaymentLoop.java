package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.ChildJvm;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** The files and processes of a whole loop: a sidecar, a decider, and a proxy before a service. */
final class PaymentLoop implements AutoCloseable {
  static final String TYPES =
      """
      audience: https://payments.example
      action_types:
        payments.transfer/1: {route: POST /v1/transfers, nothing_done: [402]}
        payments.balance/1: {route: "GET /v1/accounts/{account}", query: [currency], read_only: true}
      """;
  private static final String ISSUERS =
      """
      issuers:
        - issuer: https://issuer.example
          keys: [%s]
          may_grant:
            payments.transfer/1: [{at: /amount_eur, max: 5000}]
            payments.balance/1: []
      presenter_keys: [%s]
      """;
  private static final String POLICIES =
      """
      policies:
        - action_type: payments.transfer
          tier: 2
          dry_run: false
          no_undo: it is a test
          cost: {at: amount_eur, currency: EUR}
          limits: [{name: week, window: 7d, amount: {EUR: 10000000}}]
          bounds: {required: [amount_eur, payee], numeric: {amount_eur: {max: 9000}}}
          approval: [{when: {cost_above: {EUR: 2000}}}]
          present_bound: https://payments.example
          bound_permit_action_type: payments.transfer/1
          confirmed_by: [%s]
        - action_type: payments.balance
          tier: 1
          dry_run: false
          read_only: true
          bounds: {required: [account], optional: [currency]}
          present_bound: https://payments.example
          bound_permit_action_type: payments.balance/1
      """;

  final int deciderPort = Ports.claim();
  final int proxyPort = Ports.claim();
  final int sidecarPort = Ports.claim();
  final HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path folder;
  private final List<ChildProcess> processes = new CopyOnWriteArrayList<>();

  PaymentLoop(Path folder) throws IOException {
    this.folder = folder;
    Map<String, String> jwks = new HashMap<>();
    for (String party : List.of("issuer", "agent", "recipient")) {
      SigningKey key = SigningKey.generate();
      Files.writeString(folder.resolve(party + ".jwk"), key.toPrivateJwk());
      jwks.put(party, key.verificationKey().toJwk());
    }
    Files.writeString(folder.resolve("recipient.pub.jwk"), jwks.get("recipient"));
    Files.writeString(folder.resolve("types.yaml"), TYPES);
    Files.writeString(
        folder.resolve("trust.yaml"),
        TYPES + ISSUERS.formatted(jwks.get("issuer"), jwks.get("agent")));
    Files.writeString(folder.resolve("policies.yaml"), POLICIES.formatted(jwks.get("recipient")));
    // A store cannot vouch for the permits of its first minute.
    JdbcConsumeStore.builder()
        .clock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-5)))
        .sqlite(store())
        .close();
  }

  Path store() {
    return folder.resolve("permits.db");
  }

  ChildProcess decider() throws IOException {
    return permit(
        "decider serve --policies policies.yaml --db decider.db --key issuer.jwk --rate-limit 100"
            + " --issuer https://issuer.example --port "
            + deciderPort);
  }

  ChildProcess proxy(int servicePort) throws IOException {
    return permit(
        "serve --trust trust.yaml --key recipient.jwk --store jdbc:sqlite:permits.db --port "
            + proxyPort
            + " --upstream http://127.0.0.1:"
            + servicePort);
  }

  ChildProcess sidecar(int toDecider, int toProxy, String options) throws IOException {
    return permit(
        "agent --key agent.jwk --types types.yaml --recipient-key recipient.pub.jwk --port "
            + sidecarPort
            + " --decider http://127.0.0.1:"
            + toDecider
            + " --upstream http://127.0.0.1:"
            + toProxy
            + ' '
            + options);
  }

  ChildProcess permit(String command) throws IOException {
    return permit(command, DecisionService.AGENT);
  }

  ChildProcess permit(String command, String bearerKey) throws IOException {
    ChildProcess process =
        ChildProcess.start(
            folder,
            "env",
            "PERMIT_DECIDE_KEYS=" + DecisionService.AGENT,
            "PERMIT_ADMIN_KEYS=" + DecisionService.ADMIN,
            "PERMIT_DECIDE_KEY=" + bearerKey,
            ChildJvm.command(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "dev.boundpermit.cli.Main",
            List.of(command.split(" ", 0)));
    processes.add(process);
    return process;
  }

  static HttpRequest.Builder transfer(int port, String payee, int amount) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/transfers"))
        .header("Content-Type", "application/json")
        .timeout(Duration.ofMinutes(2))
        .POST(
            HttpRequest.BodyPublishers.ofString(
                "{\"payee\":\"" + payee + "\",\"amount_eur\":" + amount + "}"));
  }

  HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  /** Calls the decider as an admin. A null body makes it a GET. */
  String admin(String route, String body) throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + deciderPort + "/v1/" + route))
            .header("Authorization", "Bearer " + DecisionService.ADMIN);
    HttpResponse<String> answer =
        send(body == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(body)));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  long spent() throws IOException, InterruptedException {
    return Long.parseLong(
        admin("budgets", null).replaceFirst(".*\"consumed\":\"([0-9]+)\".*", "$1"));
  }

  static String outcome(HttpResponse<?> response) {
    return response.headers().firstValue("Permit-Outcome").orElse("");
  }

  @Override
  public void close() {
    processes.forEach(ChildProcess::close);
  }
}
