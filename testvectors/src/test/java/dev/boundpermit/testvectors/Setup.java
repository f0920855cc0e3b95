package dev.boundpermit.testvectors;

import static dev.boundpermit.testvectors.Json.array;
import static dev.boundpermit.testvectors.Json.object;

import java.util.Map;

/** The recipient and the permit from which every vector starts. */
final class Setup {
  static final String ISSUER = "https://issuer.example";
  static final String AUDIENCE = "https://payments.example";
  static final String TRANSFER = "payments.transfer/1";
  static final String REFUND = "payments.refund/1";
  static final String NOTE = "notes.add/1";
  static final String BODY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";
  static final String CANONICAL = "{\"amount_eur\":\"40.00\",\"payee\":\"webshop\"}";
  static final String MANDATE = Bytes.digest(Bytes.utf8("a mandate"));
  static final long IAT = 1_790_000_000;
  static final long EXP = IAT + 60;
  static final long NOW = IAT + 5;

  private Setup() {}

  static Map<String, Object> trust() {
    return object(
        "audience", AUDIENCE,
        "action_types",
            object(
                TRANSFER, object("route", "POST /v1/transfers"),
                REFUND, object("route", "POST /v1/refunds"),
                NOTE, object("route", "POST /v1/notes")),
        "issuers", array(issuer(ISSUER, Party.ISSUER)),
        "presenter_keys", array(Party.AGENT.jwk()));
  }

  static Map<String, Object> issuer(String name, Party holder) {
    return object(
        "issuer", name,
        "keys", array(holder.jwk("k1")),
        "may_grant",
            object(
                TRANSFER, array(object("at", "/amount_eur", "min", "0.01", "max", "1000.00")),
                NOTE, array()));
  }

  static Map<String, Object> claims(String id) {
    return object(
        "iss",
        ISSUER,
        "sub",
        "agent-7",
        "aud",
        AUDIENCE,
        "jti",
        id,
        "iat",
        IAT,
        "nbf",
        IAT,
        "exp",
        EXP,
        "cnf",
        object("jkt", Party.AGENT.thumbprint()),
        "authorization_details",
        array(object("type", TRANSFER, "payee", "webshop", "amount_eur", "40.00")),
        "action_digest",
        actionDigest(CANONICAL),
        "verdict",
        "permit",
        "currentness",
        "time-bounded");
  }

  static String actionDigest(String canonical) {
    return Bytes.digest(Bytes.utf8("aadp:action:v1\0" + canonical));
  }
}
