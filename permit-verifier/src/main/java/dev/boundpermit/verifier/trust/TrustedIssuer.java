package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An issuer whose permits the recipient takes, and what it may grant. Immutable. */
public final class TrustedIssuer {
  private final String name;
  private final List<VerificationKey> keys;
  private final @Nullable URI jwksUri;
  private final @Nullable Instant notAfter;
  private final Currentness minCurrentness;
  private final Map<String, List<Limit>> mayGrant;
  private final @Nullable URI statusUriPrefix;
  private final Duration statusMaxAge;

  private TrustedIssuer(Builder builder) {
    name = builder.name;
    keys = List.copyOf(builder.keys);
    jwksUri = builder.jwksUri;
    notAfter = builder.notAfter;
    minCurrentness = builder.minCurrentness;
    mayGrant = Map.copyOf(builder.mayGrant);
    statusUriPrefix = builder.statusUriPrefix;
    statusMaxAge = builder.statusMaxAge;
  }

  /** Starts an entry for the issuer whose permits have exactly this {@code iss}. */
  public static Builder builder(String name) {
    return new Builder(name);
  }

  /** Returns the {@code iss} of its permits. */
  public String name() {
    return name;
  }

  /** Returns the keys that are listed; none if it has a key set's address. */
  public List<VerificationKey> keys() {
    return keys;
  }

  /** Returns the address of its key set. */
  public Optional<URI> jwksUri() {
    return Optional.ofNullable(jwksUri);
  }

  /** Returns the last second in which it is trusted. */
  public Optional<Instant> notAfter() {
    return Optional.ofNullable(notAfter);
  }

  /** Returns the weakest mode that its permits may have. */
  public Currentness minCurrentness() {
    return minCurrentness;
  }

  /** Returns the names of the types that it may grant, each with its limits. */
  public Map<String, List<Limit>> mayGrant() {
    return mayGrant;
  }

  /** Returns where its status lists may be. */
  public Optional<URI> statusUriPrefix() {
    return Optional.ofNullable(statusUriPrefix);
  }

  /** Returns the age up to which one of its status lists is fresh. */
  public Duration statusMaxAge() {
    return statusMaxAge;
  }

  /** Collects an issuer's settings. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final String name;
    private final List<VerificationKey> keys = new ArrayList<>();
    private final Map<String, List<Limit>> mayGrant = new HashMap<>();
    private @Nullable URI jwksUri;
    private @Nullable Instant notAfter;
    private Currentness minCurrentness = Currentness.TIME_BOUNDED;
    private @Nullable URI statusUriPrefix;
    private Duration statusMaxAge = Duration.ofSeconds(30);

    private Builder(String name) {
      this.name = Names.nonEmpty("an issuer's name", name);
    }

    /**
     * Adds a key. One with a {@code kid} checks only the permits that name it; those without one
     * are tried for any other permit.
     */
    @CanIgnoreReturnValue
    public Builder key(VerificationKey key) {
      if (key.keyId().isPresent()
          && keys.stream().anyMatch(other -> other.keyId().equals(key.keyId()))) {
        throw new FormatException("two keys have the kid " + quote(key.keyId().get()));
      }
      keys.add(key);
      return this;
    }

    /** Names a key set in place of keys. The verifier fetches it, and keeps it fresh. */
    @CanIgnoreReturnValue
    public Builder jwksUri(URI jwksUri) {
      this.jwksUri = FetchUrls.secure("a key set's address", jwksUri);
      return this;
    }

    /** Ends the trust after this second, with no allowance for skew. Default: never. */
    @CanIgnoreReturnValue
    public Builder notAfter(Instant notAfter) {
      this.notAfter = requireNonNull(notAfter, "notAfter");
      return this;
    }

    /** Sets the weakest mode that its permits may have. Default: time-bounded. */
    @CanIgnoreReturnValue
    public Builder minCurrentness(Currentness minCurrentness) {
      this.minCurrentness = requireNonNull(minCurrentness, "minCurrentness");
      return this;
    }

    /** Lets it grant a type, within all of these limits. With none, it may grant any amount. */
    @CanIgnoreReturnValue
    public Builder mayGrant(String type, Limit... limits) {
      if (mayGrant.putIfAbsent(type, Limit.listOf(limits)) != null) {
        throw new FormatException(
            "the type " + quote(type) + " is granted twice; give all its limits at once");
      }
      return this;
    }

    /** Says where its status lists may be. Without it, none is fetched. */
    @CanIgnoreReturnValue
    public Builder statusUriPrefix(URI statusUriPrefix) {
      this.statusUriPrefix = FetchUrls.prefix("a status prefix", statusUriPrefix);
      return this;
    }

    /** Says how old a status list may be, and so how soon a revocation holds. Default: 30 s. */
    @CanIgnoreReturnValue
    public Builder statusMaxAge(Duration statusMaxAge) {
      this.statusMaxAge =
          PermitFormat.wholeSeconds(
              "a status's maximum age", statusMaxAge, 1, PermitFormat.HIGHEST_LIFETIME);
      return this;
    }

    /** Returns the entry. */
    public TrustedIssuer build() {
      if (keys.isEmpty() == (jwksUri == null)) {
        throw new FormatException(
            "the issuer " + quote(name) + " needs keys or a jwks_uri, and not both");
      }
      return new TrustedIssuer(this);
    }
  }
}
