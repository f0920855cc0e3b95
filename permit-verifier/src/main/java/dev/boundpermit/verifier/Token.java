package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.jws.CompactJws;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A well-formed permit. Nobody is known to have signed it. */
record Token(CompactJws jws, String issuer, String subject, String id) {
  Map<String, @Nullable Object> claims() {
    return jws.claims();
  }
}
