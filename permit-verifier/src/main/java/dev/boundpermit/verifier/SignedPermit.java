package dev.boundpermit.verifier;

import dev.boundpermit.verifier.trust.TrustedIssuer;
import org.jspecify.annotations.Nullable;

/** A permit that this trusted issuer signed. */
record SignedPermit(Token token, TrustedIssuer issuer) {
  @Nullable Object claim(String name) {
    return token.claims().get(name);
  }
}
