package dev.boundpermit.testvectors;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One sound confirmation of a draft's request, of which a test changes one thing. */
final class ConfirmationDraft {
  final Draft request;
  final Map<String, Object> header =
      Json.object(
          "alg", "EdDSA", "typ", "aadp-confirmation+jwt", "kid", Party.RECIPIENT.thumbprint());
  final Map<String, Object> claims;
  final Map<String, Object> recipients =
      Json.object(Setup.AUDIENCE, Json.array(Party.RECIPIENT.jwk()));
  final List<Object> sent = new ArrayList<>();
  Party signer = Party.RECIPIENT;
  String reported;

  ConfirmationDraft(Draft request) {
    this.request = request;
    Wire wire = request.wire();
    claims =
        Json.object(
            "iss",
            Setup.AUDIENCE,
            "iat",
            request.now,
            "outcome",
            "effected",
            "permit",
            Json.object(
                "iss",
                Setup.ISSUER,
                "jti",
                request.claims.get("jti"),
                "digest",
                Bytes.digest(Bytes.utf8(request.token()))),
            "request",
            Json.object(
                "content_digest",
                Bytes.digest(wire.body),
                "signature_base_digest",
                Bytes.digest(Bytes.utf8(request.signatureBase(wire)))),
            "action_digest",
            request.claims.get("action_digest"),
            "recipient_action_id",
            "t-1");
    send();
  }

  /** Adds the request, as it now is, to those that the presenter sent. */
  void send() {
    sent.add(Json.object("at", request.now, "request", request.wire().json()));
  }

  @CanIgnoreReturnValue
  ConfirmationDraft claim(String path, Object value) {
    Json.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  ConfirmationDraft without(String... paths) {
    Arrays.stream(paths).forEach(path -> claim(path, Json.ABSENT));
    return this;
  }

  @CanIgnoreReturnValue
  ConfirmationDraft outcome(String outcome) {
    return claim("outcome", outcome).without("recipient_action_id");
  }

  @CanIgnoreReturnValue
  ConfirmationDraft refused(int step, String reason) {
    return outcome("refused").claim("step", step).claim("reason", reason);
  }

  String token() {
    String input =
        Bytes.url64(Bytes.utf8(Json.write(header)))
            + '.'
            + Bytes.url64(Bytes.utf8(Json.write(claims)));
    return input + '.' + Bytes.url64(signer.sign(input));
  }
}
