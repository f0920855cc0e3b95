package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.StepFailure;

/** Step 7: the body is the one that {@code Content-Digest} names, which the signature covers. */
public final class ContentStep {

  private final RequestLimits limits;

  public ContentStep(RequestLimits limits) {
    this.limits = limits;
  }

  public RequestContent check(Request request) throws StepFailure {
    if (request.bodyLength() > limits.bodyBytes()) {
      throw StepFailure.refused(
          Step.CONTENT,
          Reason.CONTENT_MISMATCH,
          "the body is too large",
          "at most " + limits.bodyBytes() + " bytes",
          String.valueOf(request.bodyLength()));
    }
    byte[] body = request.body();
    BareItem.Bytes digest = BareItem.Bytes.of(Digests.sha256(body));
    RequestContent content = new RequestContent(body, digest.base64());
    String field = Binding.field(request, Binding.CONTENT_DIGEST);
    if (field.length() <= limits.signatureFieldBytes() && field.equals(content.digestField())) {
      return content;
    }
    Member stated;
    try {
      stated = DictionaryField.read(request, Binding.CONTENT_DIGEST, limits).get(Digests.ALGORITHM);
    } catch (FormatException e) {
      throw StepFailure.refused(Step.CONTENT, Reason.CONTENT_MISMATCH, e);
    }
    if (!(stated instanceof Member.Item item && item.value().equals(digest))) {
      throw StepFailure.refused(
          Step.CONTENT,
          Reason.CONTENT_MISMATCH,
          "Content-Digest is not that of the " + body.length + " bytes received",
          Digests.of(body),
          stated == null
              ? "no sha-256 member"
              : "sha-256=" + Text.shorten(FieldSerializer.member(stated)));
    }
    return content;
  }
}
