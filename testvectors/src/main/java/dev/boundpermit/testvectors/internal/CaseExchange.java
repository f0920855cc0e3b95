package dev.boundpermit.testvectors.internal;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * One request of a case.
 *
 * @param then what becomes of a verified request
 */
record CaseExchange(Instant now, Request request, SimulatedDependencies world, String then) {
  static CaseExchange read(CaseObject json) {
    return new CaseExchange(
        Instant.ofEpochSecond(json.integer("now")),
        request(json.object("request")),
        SimulatedDependencies.read(
            json.has("world") ? json.object("world") : new CaseObject("world", Map.of())),
        json.choice("then", "effected", "effect-unknown", "open"));
  }

  Verdict run(Trust trust, ConsumeStore store) {
    Verdict verdict =
        world.around(PermitVerifier.builder().trust(trust), store, now).verify(request);
    if (verdict instanceof Verified verified && then.equals("effect-unknown")) {
      verified.effectUnknown(Response.json(504, "{}"));
    } else if (verdict instanceof Verified verified && !then.equals("open")) {
      verified.effected("conformance", Response.json(200, "{}"));
    }
    return verdict;
  }

  static Request request(CaseObject json) {
    Request.Builder request =
        Request.builder(json.string("method"), json.string("authority"), json.string("target"));
    if (json.has("scheme")) {
      request.scheme(json.string("scheme"));
    }
    for (Object line : json.list("headers")) {
      if (!(line instanceof List<?> pair
          && pair.size() == 2
          && pair.get(0) instanceof String name
          && pair.get(1) instanceof String value)) {
        throw json.fault("headers", "expected pairs of a name and a value");
      }
      request.header(name, value);
    }
    String body = json.has("body_base64") ? json.string("body_base64") : "";
    try {
      return request.body(Base64.getDecoder().decode(body)).build();
    } catch (IllegalArgumentException e) {
      throw json.fault("body_base64", "expected base64");
    }
  }
}
