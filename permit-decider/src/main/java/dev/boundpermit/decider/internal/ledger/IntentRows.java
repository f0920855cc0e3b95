package dev.boundpermit.decider.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import java.time.Duration;

/**
 * What the writer and the checker of a ledger must agree on about an intent, which is the row of a
 * permitted action.
 */
public final class IntentRows {
  /** How long a caller has to report the outcome of a permitted action. */
  public static final Duration REPORT_TIMEOUT = Duration.ofHours(1);

  /**
   * The permits in this many of the latest rows count as outstanding, whatever the clock says. A
   * clock that jumps far ahead then cannot make a revocation skip them, or delete the record of
   * one.
   */
  public static final int RECENT_ROWS = 10_000;

  /** The detail of the result that an admin's release writes for an intent with no report. */
  public static final String CLOSED_BY_ADMIN = "an admin released its money";

  private IntentRows() {}

  /** Returns the digest by which an intent's row names its permit. */
  public static String permitDigest(String permit) {
    return Digests.of(permit.getBytes(UTF_8));
  }
}
