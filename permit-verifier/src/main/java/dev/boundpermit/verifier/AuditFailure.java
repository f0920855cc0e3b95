package dev.boundpermit.verifier;

/** What the verifier does with requests while the audit log cannot be written. */
public enum AuditFailure {
  /**
   * No request is verified until its event is stored. While the log is failing, requests get {@link
   * CouldNotCheck} before step 13, so their permits stay usable.
   */
  STOP,
  /**
   * Requests do not wait for the log. Events that it does not take are counted, and a crash loses
   * those that are still queued.
   */
  CONTINUE
}
