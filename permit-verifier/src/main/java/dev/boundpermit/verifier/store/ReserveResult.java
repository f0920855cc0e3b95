package dev.boundpermit.verifier.store;

/** What a store found when it was asked to reserve an id. */
public sealed interface ReserveResult {
  /** The id was new, and is now reserved for this caller alone. */
  record Granted() implements ReserveResult {}

  /**
   * The id is reserved and not completed.
   *
   * @param fingerprint of the request that reserved it
   */
  record Open(String fingerprint) implements ReserveResult {}

  /**
   * The id is reserved and completed.
   *
   * @param fingerprint of the request that reserved it
   * @param completion what was stored
   */
  record Completed(String fingerprint, Completion completion) implements ReserveResult {}

  /** Records of permits this old were purged, so the store cannot tell whether it was used. */
  record Purged() implements ReserveResult {}

  /**
   * The id is not there, but the permit is older than the store or than a loss of its records, so
   * it may have been used. Nothing was reserved, and the request is could-not-check.
   *
   * @param explanation one line for the operator's log
   */
  record MaybeLost(String explanation) implements ReserveResult {}
}
