package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A permit that a trusted issuer signed for this recipient, within its scope. Immutable. */
public final class Permit {
  final ScopedPermit scoped;

  Permit(ScopedPermit scoped) {
    this.scoped = scoped;
  }

  /** Returns {@code iss}. */
  public String issuer() {
    return scoped.issuer();
  }

  /** Returns {@code sub}: the presenter, as this issuer names it. */
  public String subject() {
    return scoped.signed().token().subject();
  }

  /** Returns {@code jti}, which is unique only together with the issuer. */
  public String id() {
    return scoped.id();
  }

  /** Returns {@code iat}. */
  public Instant issuedAt() {
    return scoped.lifetime().issuedAt();
  }

  /** Returns {@code exp}. */
  public Instant expiresAt() {
    return scoped.lifetime().expiresAt();
  }

  /** Returns the names of the action types that it grants. */
  public Set<String> types() {
    return scoped.types();
  }

  /** Returns the {@code mandate} reference, if there is one and it is an object. */
  public Optional<Map<String, @Nullable Object>> mandate() {
    return scoped.mandate();
  }

  /** Returns every claim, unmodifiable, with values as {@link Action#members} has them. */
  public Map<String, @Nullable Object> claims() {
    return scoped.claims();
  }

  @Override
  public String toString() {
    return "Permit[" + quote(issuer()) + ", " + quote(id()) + ']';
  }
}
