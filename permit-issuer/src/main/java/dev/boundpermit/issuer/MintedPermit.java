package dev.boundpermit.issuer;

import java.time.Instant;

/** A signed permit, to be handed to its presenter. */
public final class MintedPermit {
  private final String token;
  private final String id;
  private final Instant expiresAt;

  MintedPermit(String token, String id, Instant expiresAt) {
    this.token = token;
    this.id = id;
    this.expiresAt = expiresAt;
  }

  /** Returns the compact JWS, which travels in {@code AADP-Permit}. */
  public String token() {
    return token;
  }

  /** Returns its {@code jti}. */
  public String id() {
    return id;
  }

  /** Returns its {@code exp}. */
  public Instant expiresAt() {
    return expiresAt;
  }

  /** Leaves the token out: it holds the action's details. */
  @Override
  public String toString() {
    return "MintedPermit[" + id + ']';
  }
}
