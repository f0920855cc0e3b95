package dev.boundpermit.verifier.trust;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.internal.action.Route;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a recipient knows beforehand: its own name, its action types, its issuers and its
 * presenters' keys. Immutable.
 */
public final class Trust {

  private static final Duration LONGEST_KEY_SET_AGE = Duration.ofDays(1);

  private final String audience;
  private final Duration clockSkew;
  private final @Nullable URI presenterJwksUri;
  private final Duration keySetRefresh;
  private final Duration keySetMaxAge;
  private final Map<String, ActionType> actionTypes;
  private final Map<String, TrustedIssuer> issuers;
  private final Map<String, VerificationKey> presenterKeys;

  private final List<LimitRule> rules;
  private final String version;

  private Trust(Builder builder) {
    audience = builder.audience;
    clockSkew = builder.clockSkew;
    presenterJwksUri = builder.presenterJwksUri;
    keySetRefresh = builder.keySetRefresh;
    keySetMaxAge = builder.keySetMaxAge;
    actionTypes = Collections.unmodifiableMap(new LinkedHashMap<>(builder.actionTypes));
    issuers = Collections.unmodifiableMap(new LinkedHashMap<>(builder.issuers));
    presenterKeys = Collections.unmodifiableMap(new LinkedHashMap<>(builder.presenterKeys));
    rules = List.copyOf(builder.rules.values());
    version = TrustVersion.of(this);
  }

  /**
   * Reads a trust file of at most 3 MiB: YAML if its name ends in {@code .yaml} or {@code .yml},
   * and otherwise JSON.
   *
   * @throws IllegalArgumentException with one line that names the file, the place and the cause
   */
  public static Trust load(Path file) throws IOException {
    boolean yaml = SavedFiles.isYaml(file.toString());
    return SavedFiles.parseText(
        file, SettingsReader.MAX_SIZE, yaml ? Trust::parseYaml : Trust::parseJson);
  }

  /**
   * Reads only the {@code audience} and the {@code action_types} of a trust file, which need not
   * have anything else. An agent derives actions from the result, which trusts no issuer.
   *
   * @throws IllegalArgumentException as {@link #load} does
   */
  public static Trust loadActionTypes(Path file) throws IOException {
    boolean yaml = SavedFiles.isYaml(file.toString());
    return SavedFiles.parseText(
        file,
        SettingsReader.MAX_SIZE,
        text ->
            TrustFile.actionTypes(yaml ? SettingsReader.yaml(text) : SettingsReader.json(text))
                .build());
  }

  /**
   * Reads the text of a trust file in JSON.
   *
   * @throws IllegalArgumentException with one line that names the place and the cause
   */
  public static Trust parseJson(String text) {
    return TrustFile.read(SettingsReader.json(text));
  }

  /**
   * Reads the text of a trust file in YAML.
   *
   * @throws IllegalArgumentException with one line that names the place and the cause
   */
  public static Trust parseYaml(String text) {
    return TrustFile.read(SettingsReader.yaml(text));
  }

  /** Starts the trust of the recipient whose permits have exactly this {@code aud}. */
  public static Builder builder(String audience) {
    return new Builder(audience);
  }

  /** Returns the recipient's name. */
  public String audience() {
    return audience;
  }

  /** Returns how far the issuer's and the presenter's clocks may be from ours. */
  public Duration clockSkew() {
    return clockSkew;
  }

  /** Returns the action types, by name. */
  public Map<String, ActionType> actionTypes() {
    return actionTypes;
  }

  /** Returns the issuers, by name. */
  public Map<String, TrustedIssuer> issuers() {
    return issuers;
  }

  /** Returns the presenters' keys, by thumbprint. */
  public Map<String, VerificationKey> presenterKeys() {
    return presenterKeys;
  }

  /** Returns the address of a key set with further keys of presenters. */
  public Optional<URI> presenterJwksUri() {
    return Optional.ofNullable(presenterJwksUri);
  }

  /** Returns how often each key set is fetched. */
  public Duration keySetRefresh() {
    return keySetRefresh;
  }

  /** Returns how long a key set serves after it was last fetched. */
  public Duration keySetMaxAge() {
    return keySetMaxAge;
  }

  /** Returns the rules of step 12 that are made of limits, in the order in which they run. */
  public List<LimitRule> rules() {
    return rules;
  }

  /**
   * Returns {@code sha256:HEX} of the settings, by which events name this trust. Comments, layout
   * and the keys that a key set has at the time are not in it.
   */
  public String version() {
    return version;
  }

  /** Collects trust. A wrong setting is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final String audience;
    private final Map<String, ActionType> actionTypes = new LinkedHashMap<>();
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final Map<String, TrustedIssuer> issuers = new LinkedHashMap<>();
    private final Map<String, VerificationKey> presenterKeys = new LinkedHashMap<>();
    private final Map<String, LimitRule> rules = new LinkedHashMap<>();
    private Duration clockSkew = PermitFormat.MAX_CLOCK_SKEW;
    private @Nullable URI presenterJwksUri;
    private Duration keySetRefresh = Duration.ofMinutes(1);
    private Duration keySetMaxAge = Duration.ofHours(1);

    private Builder(String audience) {
      this.audience = Names.nonEmpty("the audience", audience);
    }

    /** Sets how far other clocks may be from ours. Default, and most: 60 s. */
    @CanIgnoreReturnValue
    public Builder clockSkew(Duration clockSkew) {
      this.clockSkew =
          PermitFormat.wholeSeconds("the clock skew", clockSkew, 0, PermitFormat.MAX_CLOCK_SKEW);
      return this;
    }

    /**
     * Adds an action type. Where two routes fit the same request, one must be the more specific: a
     * literal wins over a variable, and a variable with text after it wins over one without.
     */
    @CanIgnoreReturnValue
    public Builder actionType(ActionType type) {
      if (actionTypes.containsKey(type.name())) {
        throw new FormatException("the action type " + quote(type.name()) + " is given twice");
      }
      Route route = Route.parse(type.route());
      routes.forEach(
          (name, other) -> {
            if (route.conflictsWith(other)) {
              throw new FormatException(
                  "the routes of "
                      + quote(name)
                      + " and "
                      + quote(type.name())
                      + " can match the same request, and neither is the more specific");
            }
          });
      routes.put(type.name(), route);
      actionTypes.put(type.name(), type);
      return this;
    }

    /** Adds an issuer. With none, every permit is refused. */
    @CanIgnoreReturnValue
    public Builder issuer(TrustedIssuer issuer) {
      if (issuers.putIfAbsent(issuer.name(), issuer) != null) {
        throw new FormatException("the issuer " + quote(issuer.name()) + " is given twice");
      }
      return this;
    }

    /** Adds a presenter's key. It is found by its thumbprint; its {@code kid} is not used. */
    @CanIgnoreReturnValue
    public Builder presenterKey(VerificationKey key) {
      presenterKeys.put(key.thumbprint(), key);
      return this;
    }

    /** Names a key set with further keys of presenters. */
    @CanIgnoreReturnValue
    public Builder presenterJwksUri(URI jwksUri) {
      this.presenterJwksUri = FetchUrls.secure("a key set's address", jwksUri);
      return this;
    }

    /**
     * Sets how often each key set is fetched, and so how soon a withdrawn key stops working.
     * Default: 60 s.
     */
    @CanIgnoreReturnValue
    public Builder keySetRefresh(Duration refresh) {
      this.keySetRefresh =
          PermitFormat.wholeSeconds("a key set's refresh", refresh, 1, LONGEST_KEY_SET_AGE);
      return this;
    }

    /**
     * Sets how long a key set serves after it was last fetched, which is how long an outage can
     * keep a withdrawn key working. At least twice the refresh, and at most a day. Default: an
     * hour.
     */
    @CanIgnoreReturnValue
    public Builder keySetMaxAge(Duration maxAge) {
      this.keySetMaxAge =
          PermitFormat.wholeSeconds("a key set's maximum age", maxAge, 2, LONGEST_KEY_SET_AGE);
      return this;
    }

    /** Adds a rule to step 12. */
    @CanIgnoreReturnValue
    public Builder rule(LimitRule rule) {
      if (rules.putIfAbsent(rule.name(), rule) != null) {
        throw new FormatException("the rule " + quote(rule.name()) + " is given twice");
      }
      return this;
    }

    /** Returns the trust. */
    public Trust build() {
      if (keySetMaxAge.compareTo(keySetRefresh.multipliedBy(2)) < 0) {
        throw new FormatException(
            "key_set_max_age_seconds ("
                + keySetMaxAge.toSeconds()
                + ") must be at least twice key_set_refresh_seconds ("
                + keySetRefresh.toSeconds()
                + ')');
      }
      for (TrustedIssuer issuer : issuers.values()) {
        if (presenterJwksUri != null && issuer.jwksUri().equals(Optional.of(presenterJwksUri))) {
          throw new FormatException(
              "presenter_jwks_uri is also the jwks_uri of "
                  + quote(issuer.name())
                  + ", so every agent could mint its own permits; publish two key sets");
        }
      }
      issuers.values().forEach(issuer -> issuer.mayGrant().keySet().forEach(this::requireKnown));
      rules.values().forEach(rule -> rule.limits().keySet().forEach(this::requireLimitable));
      return new Trust(this);
    }

    void requireLimitable(String limitedType) {
      if (!actionTypes.containsKey(limitedType)) {
        throw new FormatException(
            "a rule limits " + quote(limitedType) + ", which is not one of the action types");
      }
    }

    void requireKnown(String grantedType) {
      if (!actionTypes.containsKey(grantedType)) {
        throw new FormatException(
            "an issuer may grant " + quote(grantedType) + ", which is not one of the action types");
      }
    }
  }
}
