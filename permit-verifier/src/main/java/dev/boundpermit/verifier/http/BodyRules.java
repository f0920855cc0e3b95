package dev.boundpermit.verifier.http;

import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.internal.http.PermitScope;
import java.time.Duration;

/** What the reading of every body shares. */
record BodyRules(
    PermitVerifier verifier,
    PermitScope scope,
    PublicOrigin origin,
    GateReporter reporter,
    Duration timeout,
    SenderShares shares) {
  int maxBytes() {
    return verifier.sizeLimits().bodyBytes();
  }
}
