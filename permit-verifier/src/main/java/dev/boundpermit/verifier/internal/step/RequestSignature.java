package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.http.UsualSignature;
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

/**
 * The one signature of a request that names the permit's key. It has not been verified.
 *
 * @param inputText the input as the signature base has it
 * @param signature null if {@code Signature} has no byte sequence under the input's label
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
record RequestSignature(
    Request request, Member.InnerList input, String inputText, byte @Nullable [] signature) {
  /** Picks the first signature whose {@code keyid} is the thumbprint; others may be a proxy's. */
  static RequestSignature select(Request request, String thumbprint, RequestLimits limits)
      throws StepFailure {
    String input = Binding.field(request, Binding.SIGNATURE_INPUT);
    // The usual Signature is the shorter of the two fields.
    UsualSignature usual =
        input.length() > limits.signatureFieldBytes()
            ? null
            : UsualSignature.of(input, Binding.field(request, Binding.SIGNATURE), thumbprint)
                .orElse(null);
    return usual == null
        ? parse(request, thumbprint, limits)
        : new RequestSignature(request, usual.input(), usual.inputText(), usual.signature());
  }

  private static RequestSignature parse(Request request, String thumbprint, RequestLimits limits)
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
        Member.InnerList covered =
            input instanceof Member.InnerList list
                ? list
                : new Member.InnerList(List.of(), input.parameters());
        return new RequestSignature(
            request,
            covered,
            FieldSerializer.member(covered),
            values.get(labelled.getKey()) instanceof Member.Item item
                    && item.value() instanceof BareItem.Bytes bytes
                ? bytes.decode()
                : null);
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
    return new String(base(SignatureBase.AbsentQuery.QUESTION_MARK), US_ASCII);
  }

  private byte[] base(SignatureBase.AbsentQuery form) {
    return SignatureBase.bytes(request, input.items(), inputText, form);
  }

  /**
   * Returns the base that this key signed, if it did. Throws {@link FormatException} if the
   * signature or its base cannot be had.
   */
  Optional<byte[]> baseSignedBy(VerificationKey key, AbsentQueryHints hints) {
    if (signature == null) {
      throw new FormatException(
          "Signature has no byte sequence under the label of Signature-Input");
    }
    List<SignatureBase.AbsentQuery> forms = hints.formsFor(key.thumbprint());
    Optional<byte[]> base = signed(key, signature, forms.get(0));
    if (base.isEmpty() && request.query().isEmpty()) {
      base = signed(key, signature, forms.get(1));
      base.ifPresent(unused -> hints.correct(key.thumbprint(), forms.get(1)));
    }
    return base;
  }

  private Optional<byte[]> signed(
      VerificationKey key, byte[] signature, SignatureBase.AbsentQuery form) {
    byte[] base = base(form);
    return key.verifies(base, signature) ? Optional.of(base) : Optional.empty();
  }
}
