package dev.boundpermit.testvectors.internal;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Attempt;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * One confirmation of a case, with what its presenter sent.
 *
 * @param reported the outcome that the presenter reports; empty for any
 */
record CaseConfirmation(String token, List<Attempt> sent, String reported) {
  static CaseConfirmation read(CaseObject json) {
    List<Attempt> sent = new ArrayList<>();
    for (Object element : json.list("sent")) {
      CaseObject attempt = CaseObject.of(json.path() + ".sent[" + sent.size() + ']', element);
      sent.add(
          Attempt.of(
              CaseExchange.request(attempt.object("request")),
              Instant.ofEpochSecond(attempt.integer("at"))));
    }
    return new CaseConfirmation(
        json.string("token"),
        sent,
        json.choice("reported", "effected", "refused", "effect-unknown"));
  }

  static ConfirmationVerifier verifier(CaseObject recipients) {
    ConfirmationVerifier verifier = null;
    for (String name : recipients.values().keySet()) {
      for (Object jwk : recipients.list(name)) {
        VerificationKey key = VerificationKey.parse(JsonWriter.compact(jwk));
        verifier = verifier == null ? ConfirmationVerifier.of(name, key) : verifier.and(name, key);
      }
    }
    if (verifier == null) {
      throw new FormatException("a case needs at least one key").at("recipients");
    }
    return verifier;
  }

  Case.Result run(ConfirmationVerifier verifier) {
    try {
      Confirmation confirmation =
          reported.isEmpty()
              ? verifier.verify(token, sent)
              : verifier.verify(
                  token,
                  sent,
                  Confirmation.Outcome.valueOf(
                      reported.toUpperCase(Locale.ROOT).replace('-', '_')));
      return new Case.Result(Results.of(confirmation), "confirmed: " + confirmation);
    } catch (ConfirmationException e) {
      return new Case.Result(Results.of(e), Objects.toString(e.getMessage()));
    }
  }
}
