package dev.boundpermit.core.internal.jws;

import dev.boundpermit.core.internal.text.FormatException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What issuers, presenters and recipients must agree on about the token. */
public final class PermitFormat {
  public static final String TYPE = "aadp-permit+jwt";

  /** The older and the newer JOSE name of Ed25519. onedoor writes the first. */
  public static final List<String> ALGORITHMS = List.of("EdDSA", "Ed25519");

  public static final int DEFAULT_MAX_BYTES = 16 * 1024;
  public static final Duration DEFAULT_MAX_LIFETIME = Duration.ofMinutes(2);

  /** The most that an action type may raise the lifetime to. */
  public static final Duration HIGHEST_LIFETIME = Duration.ofHours(1);

  /** No recipient accepts a permit, or a repeat of it, for longer than this after its expiry. */
  public static final Duration MAX_CLOCK_SKEW = Duration.ofMinutes(1);

  private PermitFormat() {}

  /** Returns {@code cnf.jkt}, if it is a non-empty string. */
  public static Optional<String> presenterThumbprint(Map<String, @Nullable Object> claims) {
    return claims.get("cnf") instanceof Map<?, ?> cnf
            && cnf.get("jkt") instanceof String jkt
            && !jkt.isEmpty()
        ? Optional.of(jkt)
        : Optional.empty();
  }

  /** Returns {@code jti}, which a presenter needs for {@code Idempotency-Key}. */
  public static String id(Map<String, @Nullable Object> claims) {
    if (claims.get("jti") instanceof String id && !id.isEmpty()) {
      return id;
    }
    throw new FormatException("the permit has no jti");
  }

  /** Checks a setting that the wire counts in whole seconds. */
  public static Duration wholeSeconds(String setting, Duration value, long least, Duration most) {
    if (value.getNano() != 0 || value.getSeconds() < least || value.compareTo(most) > 0) {
      throw new FormatException(
          setting + " must be a whole number of seconds from " + least + " to " + most.toSeconds());
    }
    return value;
  }
}
