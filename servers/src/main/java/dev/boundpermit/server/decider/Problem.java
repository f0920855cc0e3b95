package dev.boundpermit.server.decider;

import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request that is answered with an error. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private static final Map<String, String> SOON = Map.of("Retry-After", "1");

  final int status;
  final transient Map<String, String> fields;

  /** A fixed word for the log, where the status alone does not say enough. */
  final @Nullable String reason;

  /** Whether the reading of the body was given up, so that the connection must end. */
  final boolean leavesBodyUnread;

  Problem(int status, String detail) {
    this(status, detail, Map.of());
  }

  Problem(int status, String detail, Map<String, String> fields) {
    this(status, detail, fields, null, false);
  }

  private Problem(
      int status,
      String detail,
      Map<String, String> fields,
      @Nullable String reason,
      boolean leavesBodyUnread) {
    super(detail, null, false, false);
    this.status = status;
    this.fields = fields;
    this.reason = reason;
    this.leavesBodyUnread = leavesBodyUnread;
  }

  static Problem of(UnreadableRequest fault) {
    return of(fault, false);
  }

  static Problem ofUnread(UnreadableRequest fault) {
    return of(fault, true);
  }

  static Problem noTurn() {
    return new Problem(
        503,
        "the call waited too long for its turn, and nothing was done; repeat it",
        SOON,
        "no-turn",
        false);
  }

  private static Problem of(UnreadableRequest fault, boolean leavesBodyUnread) {
    String detail =
        switch (fault) {
          case TOO_LARGE -> "the body is larger than " + Capacity.MAX_BODY_BYTES + " bytes";
          case TOO_COSTLY ->
              "parsing the body would take more memory than one key may use; send fewer values";
          case TOO_SLOW -> "the body did not arrive in time";
          case TOO_MANY ->
              "this key's other calls are using its share of the memory; repeat the call";
          case BUSY -> "other callers are using the service's memory; repeat the call";
          case STOPPING -> "the service is stopping; repeat the call";
          default -> "the body did not arrive whole";
        };
    return new Problem(
        fault.status(),
        detail,
        fault.isTemporary() ? SOON : Map.of(),
        fault.code(),
        leavesBodyUnread);
  }
}
