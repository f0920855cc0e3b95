package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Outgoing;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** An issuer, its agent and a thief, who send requests to the demo's API. */
final class DemoStory {
  private static final String ISSUER = "https://issuer.example";
  private static final String AUDIENCE = "https://payments.example";
  private static final String TRANSFER = "payments.transfer/1";
  private static final String FORTY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";
  private static final String MORE = FORTY.replace("40.00", "900.00");

  /** What was tried, what came back, and whether that is what must happen. */
  record Scene(String about, int status, String body, int transfers, boolean ok) {}

  private final SigningKey issuer = SigningKey.generate();
  private final SigningKey agent = SigningKey.generate();
  private final SigningKey thief = SigningKey.generate();
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  Trust trust() {
    return Trust.builder(AUDIENCE)
        .actionType(ActionType.builder(TRANSFER, "POST /v1/transfers").build())
        .issuer(
            TrustedIssuer.builder(ISSUER)
                .key(issuer.verificationKey())
                .mayGrant(
                    TRANSFER,
                    Limit.between("/amount_eur", new BigDecimal("0.01"), new BigDecimal("1000")))
                .build())
        .presenterKey(agent.verificationKey())
        .presenterKey(thief.verificationKey())
        .build();
  }

  List<Scene> play(DemoApi api) throws IOException, InterruptedException {
    String first = mint(Duration.ZERO);
    String second = mint(Duration.ZERO);
    String old = mint(Duration.ofMinutes(10));
    URI url = api.url();
    return List.of(
        scene(
            api,
            "A permit for 40 EUR: the transfer is made.",
            sign(agent, first, url, FORTY),
            FORTY,
            paid(1),
            1),
        scene(
            api,
            "The agent retries: the answer comes from the store.",
            sign(agent, first, url, FORTY),
            FORTY,
            paid(1),
            1),
        scene(
            api,
            "A second permit for 40 EUR: the amount is changed on the way.",
            sign(agent, second, url, FORTY),
            MORE,
            refused(7, "content-mismatch"),
            1),
        scene(
            api,
            "The agent itself changes the amount, and signs that.",
            sign(agent, second, url, MORE),
            MORE,
            refused(9, "action-mismatch"),
            1),
        scene(
            api,
            "The permit is stolen, and another agent signs.",
            sign(thief, second, url, FORTY),
            FORTY,
            refused(8, "presenter-key-mismatch"),
            1),
        scene(
            api,
            "A permit from ten minutes ago has expired.",
            sign(agent, old, url, FORTY),
            FORTY,
            refused(4, "expired"),
            1),
        scene(
            api,
            "The second permit, refused three times, still works.",
            sign(agent, second, url, FORTY),
            FORTY,
            paid(2),
            2));
  }

  private Scene scene(
      DemoApi api, String about, Map<String, String> fields, String body, String due, int transfers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(api.url())
            .timeout(Duration.ofSeconds(30))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    fields.forEach(request::header);
    HttpResponse<String> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    boolean ok =
        due.equals(response.statusCode() + " " + response.body()) && api.transfers() == transfers;
    return new Scene(about, response.statusCode(), response.body(), api.transfers(), ok);
  }

  private String mint(Duration age) {
    Grant grant =
        Grant.builder()
            .subject("agent-7")
            .audience(AUDIENCE)
            .presenter(agent.verificationKey())
            .action(TRANSFER, Action.parse(FORTY))
            .build();
    return PermitIssuer.builder()
        .issuer(ISSUER)
        .key(issuer)
        .clock(Clock.offset(Clock.systemUTC(), age.negated()))
        .build()
        .mint(grant)
        .token();
  }

  private Map<String, String> sign(SigningKey key, String permit, URI url, String body) {
    byte[] bytes = body.getBytes(UTF_8);
    if (key.equals(agent)) {
      return RequestSigner.of(key).fields("POST", url, bytes, permit);
    }
    // RequestSigner will not sign for a permit that is bound to another key. A thief's code would.
    String id = PermitFormat.id(CompactJws.parse(permit, JsonLimits.DEFAULT).claims());
    return Binding.sign(
        Outgoing.request("POST", url).body(bytes),
        permit,
        id,
        key,
        Instant.now(),
        SignatureBase.AbsentQuery.QUESTION_MARK);
  }

  private static String paid(int transfer) {
    return "201 {\"transfer\":\"t-" + transfer + "\",\"amount_eur\":\"40.00\"}";
  }

  private static String refused(int step, String reason) {
    return "403 {\"title\":\"Forbidden\",\"status\":403,\"step\":"
        + step
        + ",\"reason\":\""
        + reason
        + "\"}";
  }
}
