package dev.boundpermit.servlet;

import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import jakarta.servlet.ServletRequest;

/**
 * Is told what the filter does, as for metrics. Called on the request's thread, so it must be
 * quick.
 */
public interface PermitListener {
  /** Is told once of each request to a path that needs a permit. */
  default void onRuling(Ruling ruling) {}

  /**
   * Is told the same with the request, as for an access log. Default: calls {@link
   * #onRuling(Ruling)}.
   */
  default void onRuling(ServletRequest request, Ruling ruling) {
    onRuling(ruling);
  }

  /** Is told how a verified request ended, before its response is sent. */
  default void onConclusion(Verified verified, Conclusion conclusion) {}
}
