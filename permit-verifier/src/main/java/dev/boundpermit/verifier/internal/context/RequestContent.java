package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.http.Digests;

/** The result of step 7: the body as it was sent, and its digest in base64. */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record RequestContent(byte[] bytes, String digest) {
  /** Returns the digest as {@code Content-Digest} writes it. */
  public String digestField() {
    return Digests.ALGORITHM + "=:" + digest + ':';
  }
}
