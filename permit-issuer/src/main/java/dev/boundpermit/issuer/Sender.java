package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import java.time.Duration;
import java.util.Map;

/** Makes one attempt through an HTTP client, and tells how often the request may have gone out. */
interface Sender {
  /** What came of one attempt. */
  sealed interface Result {}

  /**
   * A whole response came.
   *
   * @param resent whether the client may have sent the request before, and hidden that attempt
   */
  record Answered(Response response, boolean resent) implements Result {}

  /**
   * No whole response came.
   *
   * @param sent whether any of the request may have left this process
   */
  record Failed(String cause, boolean sent) implements Result {}

  /** Sends once, and waits no longer than the time that is left, where it can control that. */
  Result send(Map<String, String> fields, Duration left) throws InterruptedException;
}
