package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.internal.json.StrictJson;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The result of step 6: a permit that a trusted issuer signed for this recipient, and was allowed
 * to grant.
 */
public record ScopedPermit(SignedPermit signed, Lifetime lifetime, Set<String> types) {
  public String issuer() {
    return signed.issuer().name();
  }

  public String id() {
    return signed.token().id();
  }

  public Map<String, @Nullable Object> claims() {
    return signed.token().claims();
  }

  /** Returns the {@code mandate} claim, if there is one and it is an object. */
  public Optional<Map<String, @Nullable Object>> mandate() {
    return Optional.ofNullable(StrictJson.asObject(claims().get("mandate")));
  }
}
