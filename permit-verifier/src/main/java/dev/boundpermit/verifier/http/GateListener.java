package dev.boundpermit.verifier.http;

import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;

/** Is told what an adapter does, as for metrics. The request waits for it, so it must be quick. */
public interface GateListener {
  /** Is told of each request that needs a permit. */
  default void onCheck(IncomingRequest request, CheckResult result) {}

  /** Is told how a verified request ended, before its response is sent. */
  default void onConclusion(Verified verified, Conclusion conclusion) {}
}
