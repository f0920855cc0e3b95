package dev.boundpermit.issuer;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.nimbusds.jose.JWSSigner;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Signs permits for decisions that were made elsewhere. Immutable and thread-safe. */
public final class PermitIssuer {
  private static final int ID_BYTES = 16;
  private static final int ENCODED_SIGNATURE = 86;

  private final String issuer;
  private final TokenSigner signer;
  private final TokenSigner listSigner;
  private final @Nullable StatusRegistry registry;
  private final Clock clock;
  private final Duration maxLifetime;
  private final SecureRandom random = new SecureRandom();

  private PermitIssuer(Builder builder, String issuer, TokenSigner signer, TokenSigner listSigner) {
    this.issuer = issuer;
    this.signer = signer;
    this.listSigner = listSigner;
    registry = builder.registry;
    clock = builder.clock;
    maxLifetime = builder.maxLifetime;
  }

  /** Starts an issuer. It needs a name, and a key or a signer. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Mints a permit that is valid from now.
   *
   * @throws IllegalArgumentException if a recipient would refuse it for its lifetime, size or
   *     nesting
   * @throws IllegalStateException if the signer fails, or signs with another key; or if the grant
   *     is {@code statusChecked()} and there is no registry
   * @throws StatusRegistryException if the permit's entry could not be written
   */
  public MintedPermit mint(Grant grant) {
    if (grant.lifetime.compareTo(maxLifetime) > 0) {
      throw new FormatException(
          "a lifetime of "
              + grant.lifetime.toSeconds()
              + " s is past the "
              + maxLifetime.toSeconds()
              + " s that recipients allow");
    }
    long now = clock.instant().getEpochSecond();
    long expiresAt = now + grant.lifetime.toSeconds();
    String id = grant.claims.get("jti") instanceof String given ? given : randomId();
    Map<String, Object> claims = new HashMap<>(grant.claims);
    claims.put("iss", issuer);
    claims.put("jti", id);
    claims.put("iat", BigInteger.valueOf(now));
    claims.put("nbf", BigInteger.valueOf(now));
    claims.put("exp", BigInteger.valueOf(expiresAt));
    claims.put("verdict", "permit");

    if (grant.needsEntry) {
      Object mandateId =
          claims.get("mandate") instanceof Map<?, ?> mandate ? mandate.get("id") : null;
      StatusRegistry.Place place =
          registry().enter(id, claims.get("policy_version"), mandateId, now, expiresAt);
      claims.put("status", Grant.statusClaim(place.list(), place.index()));
    }
    requireReadable("the action", grant.action.members());
    requireReadable("the permit", claims);
    String input = signer.input(claims);
    int length = input.length() + 1 + ENCODED_SIGNATURE;
    if (length > PermitFormat.DEFAULT_MAX_BYTES) {
      throw new FormatException(
          "the permit would have "
              + length
              + " bytes, and recipients read "
              + PermitFormat.DEFAULT_MAX_BYTES
              + "; omit the action's large members");
    }
    return new MintedPermit(signer.token(input), id, Instant.ofEpochSecond(expiresAt));
  }

  /**
   * Signs one of the registry's lists as it is now. Serve it as {@code application/statuslist+jwt},
   * and let nothing cache it.
   *
   * @param name what follows the registry's base in the URL that was asked for
   * @return empty if there is no such list
   * @throws IllegalStateException if there is no registry, or the signer fails
   * @throws StatusRegistryException if the registry could not be read
   */
  public Optional<String> statusList(String name) {
    // First, so that the list has every revocation up to its date.
    long now = clock.instant().getEpochSecond();
    return registry()
        .list(name)
        .map(list -> list.tokenClaims(registry().baseUri() + name, now))
        .map(claims -> listSigner.token(listSigner.input(claims)));
  }

  private StatusRegistry registry() {
    if (registry == null) {
      throw new IllegalStateException("statusRegistry is not set");
    }
    return registry;
  }

  private static void requireReadable(String what, Object json) {
    try {
      JsonValues.requireWithin(json, JsonLimits.DEFAULT);
    } catch (FormatException e) {
      throw e.at("recipients would not read " + what);
    }
  }

  private String randomId() {
    byte[] id = new byte[ID_BYTES];
    random.nextBytes(id);
    return Base64Url.encode(id);
  }

  /** Collects an issuer's settings. Not thread-safe. */
  public static final class Builder {
    private @Nullable String issuer;
    private @Nullable TokenSigner signer;
    private @Nullable TokenSigner listSigner;
    private @Nullable StatusRegistry registry;
    private Clock clock = Clock.systemUTC();
    private Duration maxLifetime = PermitFormat.DEFAULT_MAX_LIFETIME;

    private Builder() {}

    /** Sets {@code iss}, exactly as recipients' trust has it. Required. */
    @CanIgnoreReturnValue
    public Builder issuer(String issuer) {
      this.issuer = Grant.nonEmpty("the issuer", issuer);
      return this;
    }

    /**
     * Sets the key, in memory or in a vault. Permits carry its {@code kid}, or else its thumbprint.
     */
    @CanIgnoreReturnValue
    public Builder key(Signer key) {
      Signer checked = CheckedSigner.of(key);
      this.signer = TokenSigner.of(checked, PermitFormat.TYPE);
      this.listSigner = TokenSigner.of(checked, StatusList.TYPE);
      return this;
    }

    /**
     * Signs through Nimbus, on the calling thread. Unlike {@link #key}, it sets no limit on the
     * wait.
     *
     * @param key the signer's public key. It gives the {@code kid}, and checks every signature
     */
    @CanIgnoreReturnValue
    public Builder signer(JWSSigner signer, VerificationKey key) {
      this.signer = TokenSigner.nimbus(signer, key, PermitFormat.TYPE);
      this.listSigner = TokenSigner.nimbus(signer, key, StatusList.TYPE);
      return this;
    }

    /** Sets where {@code status-checked} permits are entered. Closing it is up to you. */
    @CanIgnoreReturnValue
    public Builder statusRegistry(StatusRegistry registry) {
      this.registry = requireNonNull(registry, "registry");
      return this;
    }

    /** Sets the clock. Default: the system's. */
    @CanIgnoreReturnValue
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /**
     * Sets the longest life that will be minted, up to an hour. Default: 120 s. Raise it only for
     * recipients that have raised {@code max_lifetime_seconds}.
     */
    @CanIgnoreReturnValue
    public Builder maxLifetime(Duration maxLifetime) {
      this.maxLifetime =
          PermitFormat.wholeSeconds(
              "the maximum lifetime", maxLifetime, 1, PermitFormat.HIGHEST_LIFETIME);
      return this;
    }

    /**
     * Returns the issuer.
     *
     * @throws IllegalStateException naming the setting that is missing
     */
    public PermitIssuer build() {
      if (issuer == null) {
        throw new IllegalStateException("issuer is not set");
      }
      if (signer == null || listSigner == null) {
        throw new IllegalStateException("neither key nor signer is set");
      }
      return new PermitIssuer(this, issuer, signer, listSigner);
    }
  }
}
