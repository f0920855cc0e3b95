package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.json.StrictJson;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A permit that a trusted issuer signed for this recipient, within its scope. Immutable. */
public final class Permit {
  final SignedPermit signed;
  private final Lifetime lifetime;
  private final Set<String> types;

  Permit(SignedPermit signed, Lifetime lifetime, Set<String> types) {
    this.signed = signed;
    this.lifetime = lifetime;
    this.types = Collections.unmodifiableSet(types);
  }

  /** Returns {@code iss}. */
  public String issuer() {
    return signed.issuer().name();
  }

  /** Returns {@code sub}: the presenter, as this issuer names it. */
  public String subject() {
    return signed.token().subject();
  }

  /** Returns {@code jti}, which is unique only together with the issuer. */
  public String id() {
    return signed.token().id();
  }

  /** Returns {@code iat}. */
  public Instant issuedAt() {
    return lifetime.issuedAt();
  }

  /** Returns {@code exp}. */
  public Instant expiresAt() {
    return lifetime.expiresAt();
  }

  /** Returns the names of the action types that it grants. */
  public Set<String> types() {
    return types;
  }

  /** Returns the {@code mandate} reference, if there is one and it is an object. */
  public Optional<Map<String, @Nullable Object>> mandate() {
    return Optional.ofNullable(StrictJson.asObject(claims().get("mandate")));
  }

  /** Returns every claim, unmodifiable, with values as {@link Action#members} has them. */
  public Map<String, @Nullable Object> claims() {
    return signed.token().claims();
  }

  @Override
  public String toString() {
    return "Permit[" + quote(issuer()) + ", " + quote(id()) + ']';
  }
}
