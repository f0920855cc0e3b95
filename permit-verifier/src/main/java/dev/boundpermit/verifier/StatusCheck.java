package dev.boundpermit.verifier;

/** Says whether a {@code status-checked} permit still stands. Called from many threads. */
@FunctionalInterface
public interface StatusCheck {
  /** What the issuer says of a permit now. */
  enum Status {
    /** It stands. */
    CURRENT,
    /** It was revoked, or the policy behind it was superseded. */
    STALE_POLICY,
    /** The mandate behind it was revoked. */
    MANDATE_REVOKED
  }

  /**
   * Returns a fresh status that the issuer vouches for. Without one, throw: that is
   * could-not-check.
   */
  Status statusOf(Call call) throws Exception;
}
