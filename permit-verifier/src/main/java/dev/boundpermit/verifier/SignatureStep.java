package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.trust.Trust;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Step 8: the key that the permit names signed this request, lately, with the permit in it. */
final class SignatureStep {
  /** A request that the permit's key signed, and the text that was signed. */
  @SuppressWarnings("ArrayRecordComponent") // It is handed on, never compared.
  record Bound(Presentation presentation, byte[] base) {}

  private final long skew;
  private final SizeLimits limits;
  private final Lookups.Keys keys;

  SignatureStep(Trust trust, SizeLimits limits, Lookups.Keys keys) {
    this.skew = trust.clockSkew().toSeconds();
    this.limits = limits;
    this.keys = keys;
  }

  Bound check(Presentation presentation, long now) throws Stop {
    Permit permit = presentation.permit();
    String thumbprint =
        PermitFormat.presenterThumbprint(permit.claims())
            .orElseThrow(
                () ->
                    Stop.refused(
                        Step.SIGNATURE, Reason.BINDING_INCOMPLETE, "the permit has no cnf.jkt"));
    RequestSignature signature =
        RequestSignature.select(presentation.request(), thumbprint, limits);
    try {
      requireCoverage(signature);
      requireIdempotencyKey(presentation.request(), permit.id());
      VerificationKey key = keys.find(presentation, thumbprint);
      if (!key.thumbprint().equals(thumbprint)) {
        throw refused(
            Reason.PRESENTER_KEY_MISMATCH,
            "the key that was found has another thumbprint",
            quote(thumbprint),
            quote(key.thumbprint()));
      }
      requireAlgorithm(signature.parameter("alg"));
      requireTime("created", signature, permit.issuedAt().getEpochSecond() - skew, now + skew);
      requireTime("expires", signature, now - skew, Long.MAX_VALUE);
      Optional<byte[]> base = signature.baseSignedBy(key);
      if (base.isEmpty()) {
        throw refused(
            Reason.REQUEST_SIGNATURE_INVALID,
            "the request is not the one that was signed",
            "a signature of the signature base by " + quote(thumbprint),
            "one of another text, or by another key");
      }
      return new Bound(presentation, base.get());
    } catch (FormatException e) {
      throw Stop.refused(Step.SIGNATURE, Reason.REQUEST_SIGNATURE_INVALID, e);
    } catch (Stop stop) {
      throw withBase(stop, signature);
    }
  }

  private static void requireCoverage(RequestSignature signature) throws Stop {
    List<Member.Item> covered = signature.input().items();
    if (!covered.equals(Binding.COVERED) && !covered.containsAll(Binding.COVERED)) {
      throw refused(
          Reason.BINDING_INCOMPLETE,
          "the signature leaves out a component",
          FieldSerializer.list(Binding.COVERED),
          Text.shorten(FieldSerializer.list(covered)));
    }
    if (signature.parameter("created") == null) {
      throw Stop.refused(
          Step.SIGNATURE, Reason.BINDING_INCOMPLETE, "the signature has no created parameter");
    }
  }

  private static void requireIdempotencyKey(Request request, String id) throws Stop {
    String key = Binding.field(request, Binding.IDEMPOTENCY_KEY);
    if (!key.equals('"' + id.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
        && !key.equals(id)) {
      throw refused(
          Reason.BINDING_INCOMPLETE,
          "Idempotency-Key is not the permit's jti",
          quote(id),
          key.isEmpty() ? "none" : Text.shorten(key));
    }
  }

  private static void requireAlgorithm(@Nullable BareItem algorithm) throws Stop {
    if (algorithm != null && !algorithm.equals(Binding.ALGORITHM)) {
      throw refused(
          Reason.REQUEST_SIGNATURE_INVALID,
          "the signature's alg is wrong",
          RequestSignature.show(Binding.ALGORITHM),
          RequestSignature.show(algorithm));
    }
  }

  private static void requireTime(
      String name, RequestSignature signature, long earliest, long latest) throws Stop {
    BareItem time = signature.parameter(name);
    if (time != null
        && !(time instanceof BareItem.Int seconds
            && seconds.value() >= earliest
            && seconds.value() <= latest)) {
      throw refused(
          Reason.REQUEST_SIGNATURE_INVALID,
          "the signature's " + name + " is out of range",
          "an integer from " + earliest + (latest == Long.MAX_VALUE ? "" : " to " + latest),
          RequestSignature.show(time));
    }
  }

  /** Whoever debugs a signature needs the text that the recipient built. */
  private static Stop withBase(Stop stop, RequestSignature signature) {
    try {
      return stop.verdict instanceof Refused refused
          ? new Stop(refused.withSignatureBase(signature.base()))
          : stop;
    } catch (FormatException noBase) {
      return stop;
    }
  }

  private static Stop refused(Reason reason, String detail, String expected, String found) {
    return Stop.refused(Step.SIGNATURE, reason, detail, expected, found);
  }
}
