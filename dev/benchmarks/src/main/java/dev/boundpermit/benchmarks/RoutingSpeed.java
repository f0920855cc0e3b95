package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** What a request costs among many action types, and what an upload costs beside its one hash. */
final class RoutingSpeed {
  private static final String TYPE = "orders.act/1";
  private static final int TYPES = 1000;
  private static final int TURN = 32;

  private final SigningKey issuerKey = SigningKey.generate();
  private final SigningKey agentKey = SigningKey.generate();

  private RoutingSpeed() {}

  static void run(Path unusedFolder) throws Exception {
    RoutingSpeed speed = new RoutingSpeed();
    speed.manyTypes();
    speed.upload();
  }

  /** Every other route lies beside the request's variable, so none is ruled out by its start. */
  private void manyTypes() throws Exception {
    ActionType own = ActionType.builder(TYPE, "POST /orders/{id}").build();
    List<ActionType> all = new ArrayList<>(List.of(own));
    for (int i = 1; i < TYPES; i++) {
      String path = i % 2 == 0 ? "/orders/view" + i : "/orders/{id}:verb" + i;
      all.add(ActionType.builder("other" + i + "/1", "POST " + path).build());
    }
    Trust one = trust(List.of(own));
    Trust many = trust(all);
    Request request =
        signed(
            one, "/orders/A-70815.eu", "application/json", "{\"note\":\"gift\"}".getBytes(UTF_8));
    Ratio.byTurns(
            Ratio.times(TURN, checking(one, request)),
            Ratio.times(TURN, checking(many, request)),
            8,
            5)
        .atMost(1.1, "steps 1 to 12 among 1,000 types, over the same among one");
    Routes amongOne = Routes.of(one);
    Routes amongMany = Routes.of(many);
    Object[] kept = new Object[1];
    Ratio.byTurns(
            Ratio.times(1000, () -> kept[0] = amongOne.derive(request)),
            Ratio.times(1000, () -> kept[0] = amongMany.derive(request)),
            4,
            3)
        .atMost(1.1, "routing and deriving alone among 1,000 types, over the same among one");
  }

  /** A second hash would bring this near 2. */
  private void upload() throws Exception {
    Trust trust =
        trust(List.of(ActionType.builder(TYPE, "POST /files").body(ActionType.Body.BYTES).build()));
    byte[] body = new byte[Traffic.KIB * Traffic.KIB];
    Ratio.Side empty = checking(trust, signed(trust, "/files", "image/png", new byte[0]));
    MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    Object[] kept = new Object[1];
    Ratio.byTurns(
            () -> {
              empty.run();
              kept[0] = sha256.digest(body);
            },
            checking(trust, signed(trust, "/files", "image/png", body)),
            4,
            3)
        .show(
            "steps 1 to 12 for an upload of 1 MiB, over an empty upload and one bare hash of 1 MiB");
  }

  private Trust trust(List<ActionType> types) {
    Trust.Builder trust = Trust.builder(Traffic.AUDIENCE).presenterKey(agentKey.verificationKey());
    TrustedIssuer.Builder issuer =
        TrustedIssuer.builder(Traffic.ISSUER).key(issuerKey.verificationKey());
    for (ActionType type : types) {
      trust.actionType(type);
      issuer.mayGrant(type.name());
    }
    return trust.issuer(issuer.build()).build();
  }

  private Request signed(Trust trust, String path, String contentType, byte[] body) {
    Request.Builder request =
        Request.builder("POST", Traffic.HOST, path).header("Content-Type", contentType).body(body);
    Grant grant =
        Grant.builder()
            .subject("agent-7")
            .audience(Traffic.AUDIENCE)
            .presenter(agentKey.verificationKey())
            .action(TYPE, Routes.of(trust).derive(request.build()).action())
            .build();
    String permit =
        PermitIssuer.builder()
            .issuer(Traffic.ISSUER)
            .key(issuerKey)
            .clock(Traffic.CLOCK)
            .build()
            .mint(grant)
            .token();
    RequestSigner.of(agentKey)
        .withClock(Traffic.CLOCK)
        .fields("POST", URI.create(Traffic.AUDIENCE + path), body, permit)
        .forEach(request::header);
    return request.build();
  }

  private static Ratio.Side checking(Trust trust, Request request) {
    PermitVerifier verifier =
        PermitVerifier.builder()
            .trust(trust)
            .store(MemoryConsumeStore.create())
            .clock(Traffic.CLOCK)
            .build();
    return () ->
        verifier
            .firstFailure(request, null)
            .ifPresent(
                failure -> {
                  throw new IllegalStateException(failure.toString());
                });
  }
}
