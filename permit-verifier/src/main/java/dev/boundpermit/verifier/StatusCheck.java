package dev.boundpermit.verifier;

/**
 * Says whether a {@code status-checked} permit has been revoked since it was issued. It replaces
 * the issuers' status lists. Called from many threads.
 */
@FunctionalInterface
public interface StatusCheck {
  /** What the issuer says of a permit now. */
  enum Status {
    /** The permit is not revoked. */
    CURRENT,
    /** It was revoked, or the policy behind it was superseded. */
    STALE_POLICY,
    /** The mandate behind it was revoked. */
    MANDATE_REVOKED
  }

  /**
   * Returns a fresh status that the issuer vouches for. If you cannot get one, throw, and the
   * verdict is {@link CouldNotCheck}.
   */
  Status statusOf(Call call) throws Exception;
}
