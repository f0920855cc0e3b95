package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.jws.CompactJws;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A well-formed permit. Nobody is known to have signed it. */
public record PermitToken(CompactJws jws, String issuer, String subject, String id) {
  public Map<String, @Nullable Object> claims() {
    return jws.claims();
  }
}
