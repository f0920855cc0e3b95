package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.jws.CompactJws;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The result of step 1: a well-formed permit, whose signature has not been checked yet. */
public record PermitToken(CompactJws jws, String issuer, String subject, String id) {
  public Map<String, @Nullable Object> claims() {
    return jws.claims();
  }
}
