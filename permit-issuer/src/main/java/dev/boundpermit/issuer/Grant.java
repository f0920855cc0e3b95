package dev.boundpermit.issuer;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A decision to be put into a permit: who may do what, where, under which key. Immutable. */
public final class Grant {
  private static final int THUMBPRINT_BYTES = 32;

  final Map<String, Object> claims;
  final Action action;
  final Duration lifetime;

  /** Whether the issuer's registry is to give it an entry. */
  final boolean needsEntry;

  private Grant(Map<String, Object> claims, Action action, Duration lifetime) {
    this.claims = claims;
    this.action = action;
    this.lifetime = lifetime;
    this.needsEntry =
        Currentness.STATUS_CHECKED.code().equals(claims.get("currentness"))
            && !claims.containsKey("status");
  }

  /** Starts a grant. It needs a subject, an audience, a presenter and an action. */
  public static Builder builder() {
    return new Builder();
  }

  /** Collects a grant's parts. A wrong one is an {@code IllegalArgumentException}. */
  public static final class Builder {
    private final Map<String, Object> claims = new HashMap<>();
    private final Set<String> omitted = new HashSet<>();
    private String type = "";
    private @Nullable Action action;
    private Duration lifetime = Duration.ofMinutes(1);
    private int largestValue = Integer.MAX_VALUE;

    private Builder() {
      claims.put("currentness", Currentness.TIME_BOUNDED.code());
    }

    /** Names the presenter. */
    @CanIgnoreReturnValue
    public Builder subject(String subject) {
      return claim("sub", nonEmpty("the subject", subject));
    }

    /** Names the one recipient, exactly as its trust does. */
    @CanIgnoreReturnValue
    public Builder audience(String audience) {
      return claim("aud", nonEmpty("the audience", audience));
    }

    /** Binds the permit to the key with which the presenter signs its requests. */
    @CanIgnoreReturnValue
    public Builder presenter(VerificationKey key) {
      return presenterThumbprint(key.thumbprint());
    }

    /** Binds the permit to the key with this RFC 7638 thumbprint. */
    @CanIgnoreReturnValue
    public Builder presenterThumbprint(String thumbprint) {
      try {
        if (Base64Url.decode(thumbprint).length != THUMBPRINT_BYTES) {
          throw new FormatException("not a SHA-256 hash");
        }
      } catch (FormatException e) {
        throw e.at("the presenter's thumbprint");
      }
      return claim("cnf", Map.of("jkt", thumbprint));
    }

    /**
     * Sets what may be done. The action is what the recipient will derive: the body's members, the
     * path's variables and the query's parameters.
     */
    @CanIgnoreReturnValue
    public Builder action(String type, Action action) {
      this.type = nonEmpty("the action's type", type);
      this.action = requireNonNull(action, "action");
      return this;
    }

    /** Sets how long the permit lives, in whole seconds. Default: 60 s. */
    @CanIgnoreReturnValue
    public Builder lifetime(Duration lifetime) {
      this.lifetime =
          PermitFormat.wholeSeconds("the lifetime", lifetime, 1, PermitFormat.HIGHEST_LIFETIME);
      return this;
    }

    /**
     * Sets the one-time id, in printable ASCII. Default: 128 new random bits for each permit. A
     * recipient refuses an id that it remembers, but it forgets ids some time after their permits
     * expire: an id does not keep a payment from being permitted twice.
     */
    @CanIgnoreReturnValue
    public Builder id(String id) {
      if (!nonEmpty("the id", id).chars().allMatch(c -> c >= ' ' && c <= '~')) {
        throw new FormatException(
            "the id must be printable ASCII, since Idempotency-Key carries it");
      }
      return claim("jti", id);
    }

    /**
     * Makes the permit {@code status-checked}, and so revocable, through the issuer's {@link
     * StatusRegistry}.
     */
    @CanIgnoreReturnValue
    public Builder statusChecked() {
      claims.remove("status");
      return claim("currentness", Currentness.STATUS_CHECKED.code());
    }

    /**
     * Makes the permit {@code status-checked}, against this entry of a list that you keep yourself.
     */
    @CanIgnoreReturnValue
    public Builder statusChecked(URI list, long index) {
      if (!list.isAbsolute() || index < 0) {
        throw new FormatException("a status needs an absolute URI and an index of 0 or more");
      }
      return statusChecked().claim("status", statusClaim(list, index));
    }

    /** Records the action's risk tier, as declared and as decided. */
    @CanIgnoreReturnValue
    public Builder tier(int nominal, int effective) {
      return claim(
          "tier",
          Map.of(
              "nominal", BigInteger.valueOf(nominal), "effective", BigInteger.valueOf(effective)));
    }

    /** Records the version of the policy that decided. */
    @CanIgnoreReturnValue
    public Builder policyVersion(String version) {
      return claim("policy_version", nonEmpty("the policy version", version));
    }

    /** Cites a mandate, which the recipient must then evaluate. */
    @CanIgnoreReturnValue
    public Builder mandate(String type, String id, String digest) {
      return claim(
          "mandate",
          Map.of(
              "type", nonEmpty("the mandate's type", type),
              "id", nonEmpty("the mandate's id", id),
              "digest", nonEmpty("the mandate's digest", digest)));
    }

    /**
     * Leaves members of the action out of {@code authorization_details}, since servers cap their
     * headers at about 8 KB. The digest still covers them. A recipient refuses a permit that leaves
     * out a value on which it has a limit.
     */
    @CanIgnoreReturnValue
    public Builder omit(String... members) {
      omitted.addAll(List.of(members));
      return this;
    }

    /**
     * Leaves out, as {@link #omit} does, each string or number that has more bytes of JSON, at any
     * depth. The values beside it stay, and in an array a null keeps the position of those after
     * it. If what remains has more than 4 KiB (or four times this size, up to 10 KiB), the longest
     * values and those of the largest objects and arrays are left out too, until it fits.
     */
    @CanIgnoreReturnValue
    public Builder omitLargerThan(int bytes) {
      if (bytes < 0) {
        throw new FormatException("the size of the largest value must not be negative");
      }
      largestValue = bytes;
      return this;
    }

    /**
     * Returns the grant.
     *
     * @throws IllegalStateException naming the part that is missing
     */
    public Grant build() {
      require("sub", "subject");
      require("aud", "audience");
      require("cnf", "presenter");
      if (action == null) {
        throw new IllegalStateException("action is not set");
      }
      Map<String, Object> all = new HashMap<>(claims);
      all.put("authorization_details", List.of(entryFor(action)));
      all.put("action_digest", action.digest());
      return new Grant(Map.copyOf(all), action, lifetime);
    }

    private Map<String, @Nullable Object> entryFor(Action decided) {
      Map<String, @Nullable Object> entry = new HashMap<>(decided.members());
      entry.keySet().removeAll(omitted);
      if (largestValue < Integer.MAX_VALUE) {
        entry = new HashMap<>(ActionExcerpt.of(entry, largestValue));
      }
      // Last, so that an agent cannot choose the type through a member of that name.
      entry.put("type", type);
      return entry;
    }

    private void require(String claim, String setting) {
      if (!claims.containsKey(claim)) {
        throw new IllegalStateException(setting + " is not set");
      }
    }

    @CanIgnoreReturnValue
    private Builder claim(String name, Object value) {
      claims.put(name, value);
      return this;
    }
  }

  static Map<String, Object> statusClaim(URI list, long index) {
    return Map.of("status_list", Map.of("idx", BigInteger.valueOf(index), "uri", list.toString()));
  }

  static String nonEmpty(String setting, String value) {
    if (value.isEmpty()) {
      throw new FormatException(setting + " must not be empty");
    }
    return value;
  }
}
