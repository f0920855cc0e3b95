package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.testvectors.internal.Results;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** onedoor's engine decides and its signer signs; our verifier checks, over HTTP and on SQLite. */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FromOnedoorTest {
  @AutoClose private OnedoorScript agent;
  @AutoClose private JdbcConsumeStore store;
  private HttpServer server;

  private final List<String> verdicts = new CopyOnWriteArrayList<>();
  private final AtomicInteger transfers = new AtomicInteger();

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    agent = new OnedoorScript("agent.py", folder.toString());
    Map<String, Object> keys = agent.read();
    Map<String, Object> trust = Baseline.trust();
    JsonTrees.set(trust, "issuers 0 keys", List.of(keys.get("issuer")));
    JsonTrees.set(trust, "presenter_keys", List.of(keys.get("agent")));
    JsonTrees.set(trust, "action_types " + Baseline.TRANSFER + " query", List.of("memo"));
    JsonTrees.set(trust, "action_types " + Baseline.TRANSFER + " decimals", "strings");
    store = JdbcConsumeStore.sqlite(folder.resolve("permits.db"));
    PermitVerifier verifier =
        PermitVerifier.builder()
            .trust(Trust.parseJson(JsonWriter.compact(trust)))
            .store(store)
            .build();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> handle(verifier, exchange));
    server.start();
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.stop(0);
    }
  }

  @Test
  void aPermitIsRefusedForAnotherAmountThenVerifiedThenRepeated() throws IOException {
    String permit = decide(Baseline.BODY);

    assertThat(send(permit, "/v1/transfers", Baseline.BODY.replace("40.00", "900.00")))
        .startsWith("403");
    assertThat(send(permit, "/v1/transfers", Baseline.BODY)).isEqualTo("201 \"t-1\"");
    assertThat(send(permit, "/v1/transfers", Baseline.BODY)).isEqualTo("201 \"t-1\"");

    assertThat(verdicts).containsExactly("refused 9 action-mismatch", "verified", "repeat");
    assertThat(transfers).hasValue(1);
  }

  @Test
  void decimalsLongIntegersQueriesAndOtherScriptsHaveTheSameDigest() throws IOException {
    String members =
        "\"payee\":\"Zoë 😀\\n\",\"amount_eur\":40.50,\"order\":[9007199254740993,null,{\"a\":1e-7}]";
    String permit = decide("{" + members + ",\"memo\":\"a b/é\"}");

    assertThat(send(permit, "/v1/transfers?memo=a+b%2F%C3%A9", "{" + members + "}"))
        .startsWith("201");
  }

  @Test
  void whatOnedoorPermitsIsStillHeldToOurLimitsAndRoutes() throws IOException {
    String large = Baseline.BODY.replace("40.00", "1000.01");

    assertThat(send(decide(large), "/v1/transfers", large)).startsWith("403");
    assertThat(send(decide(Baseline.BODY), "/v1/refunds", Baseline.BODY)).startsWith("403");

    assertThat(verdicts)
        .containsExactly("refused 6 issuer-out-of-scope", "refused 9 action-mismatch");
  }

  private String decide(String params) throws IOException {
    return (String) agent.ask("{\"decide\":" + params + "}").get("permit");
  }

  private String send(String permit, String target, String body) throws IOException {
    String url = "http://localhost:" + server.getAddress().getPort() + target;
    Map<String, Object> answer =
        agent.ask(JsonTrees.write(JsonTrees.object("permit", permit, "url", url, "body", body)));
    return answer.get("status") + " " + answer.get("body");
  }

  private void handle(PermitVerifier verifier, HttpExchange exchange) throws IOException {
    try (exchange) {
      String host = exchange.getRequestHeaders().getFirst("Host");
      Verdict verdict =
          verifier.verify(
              Request.builder(
                      exchange.getRequestMethod(), host, exchange.getRequestURI().toString())
                  .scheme("http")
                  .headers(exchange.getRequestHeaders())
                  .body(exchange.getRequestBody().readAllBytes())
                  .build());
      String brief =
          Results.of(verdict).values().stream()
              .map(String::valueOf)
              .collect(Collectors.joining(" "));
      verdicts.add(brief);
      System.out.println("A permit from onedoor, checked by us: " + brief);
      Response response =
          verdict.fold(
              this::transfer, Repeat::response, Refused::response, CouldNotCheck::response);
      exchange.sendResponseHeaders(response.status(), response.body().length);
      exchange.getResponseBody().write(response.body());
    }
  }

  private Response transfer(Verified verified) {
    String id = "t-" + transfers.incrementAndGet();
    return verified.effected(id, Response.json(201, JsonTrees.write(id))).response();
  }
}
