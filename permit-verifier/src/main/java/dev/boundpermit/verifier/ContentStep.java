package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldSerializer;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;

/** Step 7: the body is the one that {@code Content-Digest} names, which the signature covers. */
final class ContentStep {
  /** The body as it was sent, and its digest in base64. */
  @SuppressWarnings("ArrayRecordComponent") // It is handed on, never compared.
  record Content(byte[] bytes, String digest) {
    String spelled() {
      return Digests.ALGORITHM + "=:" + digest + ':';
    }
  }

  private final SizeLimits limits;

  ContentStep(SizeLimits limits) {
    this.limits = limits;
  }

  Content check(Request request) throws Stop {
    if (request.bodyLength() > limits.bodyBytes) {
      throw Stop.refused(
          Step.CONTENT,
          Reason.CONTENT_MISMATCH,
          "the body is too large",
          "at most " + limits.bodyBytes + " bytes",
          String.valueOf(request.bodyLength()));
    }
    Member stated;
    try {
      stated = DictionaryField.read(request, Binding.CONTENT_DIGEST, limits).get(Digests.ALGORITHM);
    } catch (FormatException e) {
      throw Stop.refused(Step.CONTENT, Reason.CONTENT_MISMATCH, e);
    }
    byte[] body = request.body();
    BareItem.Bytes digest = BareItem.Bytes.of(Digests.sha256(body));
    if (!(stated instanceof Member.Item item && item.value().equals(digest))) {
      throw Stop.refused(
          Step.CONTENT,
          Reason.CONTENT_MISMATCH,
          "Content-Digest is not that of the " + body.length + " bytes received",
          Digests.of(body),
          stated == null
              ? "no sha-256 member"
              : "sha-256=" + Text.shorten(FieldSerializer.member(stated)));
    }
    return new Content(body, digest.base64());
  }
}
