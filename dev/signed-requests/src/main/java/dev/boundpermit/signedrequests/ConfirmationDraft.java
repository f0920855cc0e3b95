package dev.boundpermit.signedrequests;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One sound confirmation of a draft's request, of which a test changes one thing. */
public final class ConfirmationDraft {
  public final RequestDraft request;
  public final Map<String, Object> header =
      JsonTrees.object(
          "alg", "EdDSA", "typ", "aadp-confirmation+jwt", "kid", TestKey.RECIPIENT.thumbprint());
  public final Map<String, Object> claims;
  public final Map<String, Object> recipients =
      JsonTrees.object(Baseline.AUDIENCE, JsonTrees.array(TestKey.RECIPIENT.jwk()));
  public final List<Object> sent = new ArrayList<>();
  public TestKey signer = TestKey.RECIPIENT;
  public @Nullable String reported;

  public ConfirmationDraft(RequestDraft request) {
    this.request = request;
    MutableRequest wire = request.wire();
    claims =
        JsonTrees.object(
            "iss",
            Baseline.AUDIENCE,
            "iat",
            request.now,
            "outcome",
            "effected",
            "permit",
            JsonTrees.object(
                "iss",
                Baseline.ISSUER,
                "jti",
                request.claims.get("jti"),
                "digest",
                Encodings.digest(Encodings.utf8(request.token()))),
            "request",
            JsonTrees.object(
                "content_digest",
                Encodings.digest(wire.body),
                "signature_base_digest",
                Encodings.digest(Encodings.utf8(request.signatureBase(wire)))),
            "action_digest",
            request.claims.get("action_digest"),
            "recipient_action_id",
            "t-1");
    send();
  }

  /** Adds the request, as it now is, to those that the presenter sent. */
  public void send() {
    sent.add(JsonTrees.object("at", request.now, "request", request.wire().json()));
  }

  @CanIgnoreReturnValue
  public ConfirmationDraft claim(String path, Object value) {
    JsonTrees.set(claims, path, value);
    return this;
  }

  @CanIgnoreReturnValue
  public ConfirmationDraft without(String... paths) {
    Arrays.stream(paths).forEach(path -> claim(path, JsonTrees.ABSENT));
    return this;
  }

  @CanIgnoreReturnValue
  public ConfirmationDraft outcome(String outcome) {
    return claim("outcome", outcome).without("recipient_action_id");
  }

  @CanIgnoreReturnValue
  public ConfirmationDraft refused(int step, String reason) {
    return outcome("refused").claim("step", step).claim("reason", reason);
  }

  public String token() {
    String input =
        Encodings.url64(Encodings.utf8(JsonTrees.write(header)))
            + '.'
            + Encodings.url64(Encodings.utf8(JsonTrees.write(claims)));
    return input + '.' + Encodings.url64(signer.sign(input));
  }
}
