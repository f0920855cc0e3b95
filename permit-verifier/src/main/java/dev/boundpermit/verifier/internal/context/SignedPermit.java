package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.verifier.trust.TrustedIssuer;
import org.jspecify.annotations.Nullable;

/** The result of step 2: a permit that this trusted issuer signed. */
public record SignedPermit(PermitToken token, TrustedIssuer issuer) {
  public @Nullable Object claim(String name) {
    return token.claims().get(name);
  }
}
