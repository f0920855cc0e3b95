package dev.boundpermit.agent;

/**
 * Whoever waits for a call's outcome on the far side of a connection, which may break. A server
 * passes one to the {@link Agent}, so that an answer that was lost is kept for a retry.
 */
public interface Requester {
  /**
   * Tells whether the outcome is still wanted. Once this is false, the call stops waiting for an
   * approval, and an action that has not started is not started.
   */
  boolean isWaiting();

  /**
   * Sends the outcome, and returns whether that succeeded. It is called once, on the calling
   * thread, and must not block for long, because an equal call waits for it.
   */
  boolean deliver(Outcome outcome);
}
