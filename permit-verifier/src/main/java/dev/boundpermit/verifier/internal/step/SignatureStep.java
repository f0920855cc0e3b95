package dev.boundpermit.verifier.internal.step;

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
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.SignedRequest;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Step 8: the key that the permit names signed this request recently, and the signature covers the
 * permit.
 */
public final class SignatureStep {

  private final long skew;
  private final RequestLimits limits;
  private final Lookups.Keys keys;
  private final AbsentQueryHints hints = new AbsentQueryHints();

  public SignatureStep(Trust trust, RequestLimits limits, Lookups.Keys keys) {
    this.skew = trust.clockSkew().toSeconds();
    this.limits = limits;
    this.keys = keys;
  }

  public SignedRequest check(PresentedPermit presented, long now) throws StepFailure {
    ScopedPermit permit = presented.permit();
    String thumbprint =
        PermitFormat.presenterThumbprint(permit.claims())
            .orElseThrow(
                () ->
                    StepFailure.refused(
                        Step.SIGNATURE, Reason.BINDING_INCOMPLETE, "the permit has no cnf.jkt"));
    RequestSignature signature = RequestSignature.select(presented.request(), thumbprint, limits);
    try {
      requireCoverage(signature);
      requireIdempotencyKey(presented.request(), permit.id());
      VerificationKey key = keys.find(presented, thumbprint);
      if (!key.thumbprint().equals(thumbprint)) {
        throw refused(
            Reason.PRESENTER_KEY_MISMATCH,
            "the key that was found has another thumbprint",
            quote(thumbprint),
            quote(key.thumbprint()));
      }
      requireAlgorithm(signature.parameter("alg"));
      requireTime(
          "created", signature, permit.lifetime().issuedAt().getEpochSecond() - skew, now + skew);
      requireTime("expires", signature, now - skew, Long.MAX_VALUE);
      Optional<byte[]> base = signature.baseSignedBy(key, hints);
      if (base.isEmpty()) {
        throw refused(
            Reason.REQUEST_SIGNATURE_INVALID,
            "the request is not the one that was signed",
            "a signature of the signature base by " + quote(thumbprint),
            "one of another text, or by another key");
      }
      return new SignedRequest(presented, base.get());
    } catch (FormatException e) {
      throw StepFailure.refused(Step.SIGNATURE, Reason.REQUEST_SIGNATURE_INVALID, e);
    } catch (StepFailure failure) {
      throw withBase(failure, signature);
    }
  }

  private static void requireCoverage(RequestSignature signature) throws StepFailure {
    List<Member.Item> covered = signature.input().items();
    if (!covered.equals(Binding.COVERED) && !covered.containsAll(Binding.COVERED)) {
      throw refused(
          Reason.BINDING_INCOMPLETE,
          "the signature leaves out a component",
          FieldSerializer.list(Binding.COVERED),
          Text.shorten(FieldSerializer.list(covered)));
    }
    if (signature.parameter("created") == null) {
      throw StepFailure.refused(
          Step.SIGNATURE, Reason.BINDING_INCOMPLETE, "the signature has no created parameter");
    }
  }

  private static void requireIdempotencyKey(Request request, String id) throws StepFailure {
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

  private static void requireAlgorithm(@Nullable BareItem algorithm) throws StepFailure {
    if (algorithm != null && !algorithm.equals(Binding.ALGORITHM)) {
      throw refused(
          Reason.REQUEST_SIGNATURE_INVALID,
          "the signature's alg is wrong",
          RequestSignature.show(Binding.ALGORITHM),
          RequestSignature.show(algorithm));
    }
  }

  private static void requireTime(
      String name, RequestSignature signature, long earliest, long latest) throws StepFailure {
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
  private static StepFailure withBase(StepFailure failure, RequestSignature signature) {
    try {
      return failure instanceof StepFailure.Refusal refusal
          ? refusal.withSignatureBase(signature.base())
          : failure;
    } catch (FormatException noBase) {
      return failure;
    }
  }

  private static StepFailure refused(Reason reason, String detail, String expected, String found) {
    return StepFailure.refused(Step.SIGNATURE, reason, detail, expected, found);
  }
}
