package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.StepFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one signature of a request that names the permit's key. It has not been verified. */
record RequestSignature(Request request, Member.InnerList input, @Nullable Member value) {
  /** Picks the first signature whose {@code keyid} is the thumbprint; others may be a proxy's. */
  static RequestSignature select(Request request, String thumbprint, RequestLimits limits)
      throws StepFailure {
    for (String name : List.of(Binding.SIGNATURE_INPUT, Binding.SIGNATURE)) {
      if (Binding.field(request, name).isEmpty()) {
        throw StepFailure.refused(
            Step.SIGNATURE,
            Reason.REQUEST_SIGNATURE_MISSING,
            "the request has no " + name + " field");
      }
    }
    Map<String, Member> inputs;
    Map<String, Member> values;
    try {
      inputs = DictionaryField.read(request, Binding.SIGNATURE_INPUT, limits);
      values = DictionaryField.read(request, Binding.SIGNATURE, limits);
    } catch (FormatException e) {
      throw StepFailure.refused(Step.SIGNATURE, Reason.REQUEST_SIGNATURE_INVALID, e);
    }
    List<String> otherKeys = new ArrayList<>();
    for (Map.Entry<String, Member> labelled : inputs.entrySet()) {
      Member input = labelled.getValue();
      BareItem keyId = input.parameters().get("keyid");
      if (new BareItem.Str(thumbprint).equals(keyId)) {
        return new RequestSignature(
            request,
            input instanceof Member.InnerList list
                ? list
                : new Member.InnerList(List.of(), input.parameters()),
            values.get(labelled.getKey()));
      }
      if (keyId != null) {
        otherKeys.add(show(keyId));
      }
    }
    if (otherKeys.isEmpty()) {
      throw StepFailure.refused(
          Step.SIGNATURE, Reason.BINDING_INCOMPLETE, "no signature has a keyid");
    }
    throw StepFailure.refused(
        Step.SIGNATURE,
        Reason.PRESENTER_KEY_MISMATCH,
        "no signature names the key that the permit is bound to",
        "the keyid " + quote(thumbprint),
        Text.shorten(String.join(", ", otherKeys)));
  }

  static String show(BareItem value) {
    return Text.shorten(FieldSerializer.member(Member.Item.of(value)));
  }

  @Nullable BareItem parameter(String name) {
    return input.parameters().get(name);
  }

  /** Returns the signature base, or throws {@link FormatException} if there is none. */
  String base() {
    return SignatureBase.of(request, input, SignatureBase.AbsentQuery.QUESTION_MARK);
  }

  /**
   * Returns the base that this key signed, if it did. Throws {@link FormatException} if the
   * signature or its base cannot be had.
   */
  Optional<byte[]> baseSignedBy(VerificationKey key) {
    if (!(value instanceof Member.Item item && item.value() instanceof BareItem.Bytes bytes)) {
      throw new FormatException(
          "Signature has no byte sequence under the label of Signature-Input");
    }
    byte[] signature = bytes.decode();
    Optional<byte[]> base = signed(key, signature, SignatureBase.AbsentQuery.QUESTION_MARK);
    return base.isEmpty() && request.query().isEmpty()
        ? signed(key, signature, SignatureBase.AbsentQuery.EMPTY)
        : base;
  }

  private Optional<byte[]> signed(
      VerificationKey key, byte[] signature, SignatureBase.AbsentQuery form) {
    byte[] base = SignatureBase.bytes(request, input, form);
    return key.verifies(base, signature) ? Optional.of(base) : Optional.empty();
  }
}
