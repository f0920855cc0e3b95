package dev.boundpermit.server.decider;

import java.util.Map;

/** A request that is answered with an error. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;
  final transient Map<String, String> fields;

  Problem(int status, String detail) {
    this(status, detail, Map.of());
  }

  Problem(int status, String detail, Map<String, String> fields) {
    super(detail, null, false, false);
    this.status = status;
    this.fields = fields;
  }
}
