package dev.boundpermit.verifier;

/** What becomes of requests while the audit log cannot be written. */
public enum AuditFailure {
  /**
   * Nothing is verified until its event is kept. While the log is failing, requests are
   * could-not-check before step 13, so their permits stay usable.
   */
  STOP,
  /**
   * Nobody waits for the log. AuditEvents that it does not take are counted, and a crash loses
   * those queued.
   */
  CONTINUE
}
