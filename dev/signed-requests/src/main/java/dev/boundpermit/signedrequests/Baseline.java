package dev.boundpermit.signedrequests;

import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import java.util.Map;

/** The valid trust, permit and body from which every test and vector starts. */
public final class Baseline {
  public static final String ISSUER = "https://issuer.example";
  public static final String AUDIENCE = "https://payments.example";
  public static final String TRANSFER = "payments.transfer/1";
  public static final String REFUND = "payments.refund/1";
  public static final String NOTE = "notes.add/1";
  public static final String BODY = "{\"payee\":\"webshop\",\"amount_eur\":\"40.00\"}";
  public static final String CANONICAL = "{\"amount_eur\":\"40.00\",\"payee\":\"webshop\"}";
  public static final String MANDATE = Encodings.digest(Encodings.utf8("a mandate"));
  public static final long IAT = 1_790_000_000;
  public static final long EXP = IAT + 60;
  public static final long NOW = IAT + 5;

  private Baseline() {}

  public static Map<String, Object> trust() {
    return object(
        "audience", AUDIENCE,
        "action_types",
            object(
                TRANSFER, object("route", "POST /v1/transfers"),
                REFUND, object("route", "POST /v1/refunds"),
                NOTE, object("route", "POST /v1/notes")),
        "issuers", array(issuer(ISSUER, TestKey.ISSUER)),
        "presenter_keys", array(TestKey.AGENT.jwk()));
  }

  public static Map<String, Object> issuer(String name, TestKey holder) {
    return object(
        "issuer", name,
        "keys", array(holder.jwk("k1")),
        "may_grant",
            object(
                TRANSFER, array(object("at", "/amount_eur", "min", "0.01", "max", "1000.00")),
                NOTE, array()));
  }

  public static Map<String, Object> claims(String id) {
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
        object("jkt", TestKey.AGENT.thumbprint()),
        "authorization_details",
        array(object("type", TRANSFER, "payee", "webshop", "amount_eur", "40.00")),
        "action_digest",
        actionDigest(CANONICAL),
        "verdict",
        "permit",
        "currentness",
        "time-bounded");
  }

  public static String actionDigest(String canonical) {
    return Encodings.digest(Encodings.utf8("aadp:action:v1\0" + canonical));
  }
}
