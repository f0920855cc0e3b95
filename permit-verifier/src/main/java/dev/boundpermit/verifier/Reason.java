package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.text.Text;

/** Why a request was refused. Later releases may add reasons. */
public enum Reason {
  /** The permit, or its mandate, does not have the right form. */
  MALFORMED,
  /** The permit has a {@code parent}. */
  CHAINED_PERMIT_UNSUPPORTED,
  /** The issuer is not trusted, or no longer. */
  ISSUER_UNKNOWN,
  /** No key of the issuer signed the permit. */
  SIGNATURE_INVALID,
  /** The permit is for another recipient, or for several. */
  AUDIENCE_MISMATCH,
  /** The times of the permit are malformed or too far apart, or its mode is unknown. */
  LIFETIME_INVALID,
  /** The time of the permit is over. */
  EXPIRED,
  /** The time of the permit has not come. */
  NOT_YET_VALID,
  /** The permit grants nothing, or a type that is unknown here. */
  UNKNOWN_AUTHORIZATION_TYPE,
  /** The issuer may not grant this type, or this much. */
  ISSUER_OUT_OF_SCOPE,
  /** The body is not the one that {@code Content-Digest} names. */
  CONTENT_MISMATCH,
  /** Something that ties the permit to the request and the key is left out. */
  BINDING_INCOMPLETE,
  /** The request is not signed. */
  REQUEST_SIGNATURE_MISSING,
  /** The signature of the request does not hold. */
  REQUEST_SIGNATURE_INVALID,
  /** The request is signed with another key than the permit names. */
  PRESENTER_KEY_MISMATCH,
  /** The request does not ask for exactly the action that was decided. */
  ACTION_MISMATCH,
  /** The decision no longer stands, or its mode is too weak. */
  STALE_POLICY,
  /** The mandate behind the permit was revoked. */
  MANDATE_REVOKED,
  /** The permit cites a mandate that nothing here evaluates. */
  MANDATE_UNAVAILABLE,
  /** The mandate that was evaluated is not the one cited. */
  MANDATE_MISMATCH,
  /** The mandate does not allow the action. */
  MANDATE_DENIED,
  /** The mandate awaits a decision. */
  MANDATE_PENDING,
  /** The policy of the recipient does not allow the action. */
  LOCAL_POLICY,
  /** The id is in use: by this request, which is still running, or by another. */
  IDEMPOTENCY_CONFLICT,
  /** The request is a close, and the recipient cannot tell whether the permit was used. */
  CANNOT_TELL;

  /** Returns the spelling on the wire, such as {@code content-mismatch}. */
  public String code() {
    return Text.lowerAscii(name()).replace('_', '-');
  }
}
