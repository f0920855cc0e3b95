package dev.boundpermit.cli.openapi;

import dev.boundpermit.core.key.VerificationKey;

/**
 * The names and public keys that the written files hold.
 *
 * @param audience the API's URL, which is its name in permits
 */
public record Parties(
    String audience, VerificationKey issuer, VerificationKey agent, VerificationKey recipient) {
  /** Returns the decider's name in permits. Nothing is fetched from it. */
  public String issuerName() {
    return audience.replaceFirst("/+$", "") + "/decider";
  }
}
