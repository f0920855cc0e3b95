package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lifetime;
import dev.boundpermit.verifier.internal.context.SignedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Step 4: the permit's lifetime is short enough, and includes the present. Its times may be
 * integers of any size, so they are compared as {@code BigInteger}s.
 */
public final class LifetimeStep {
  private final Map<String, ActionType> types;
  private final long skew;

  public LifetimeStep(Trust trust) {
    types = trust.actionTypes();
    skew = trust.clockSkew().toSeconds();
  }

  public Lifetime check(SignedPermit permit, long now) throws StepFailure {
    return check(permit, now, now - skew);
  }

  /** Does the same, but accepts a permit that expired at any time since 1970. */
  public Lifetime checkForClose(SignedPermit permit, long now) throws StepFailure {
    return check(permit, now, 0);
  }

  private Lifetime check(SignedPermit permit, long now, long earliestEnd) throws StepFailure {
    BigInteger issuedAt = time(permit, "iat");
    BigInteger notBefore = time(permit, "nbf");
    BigInteger expiresAt = time(permit, "exp");
    BigInteger start = issuedAt.max(notBefore);
    BigInteger life = expiresAt.subtract(issuedAt);
    long longest = longestLife(permit).toSeconds();
    if (life.compareTo(BigInteger.valueOf(longest)) > 0) {
      throw StepFailure.refused(
          Step.LIFETIME,
          Reason.LIFETIME_INVALID,
          "the permit lives too long",
          "at most " + longest + " s from iat to exp",
          life + " s");
    }
    if (start.compareTo(expiresAt) > 0) {
      throw StepFailure.refused(
          Step.LIFETIME,
          Reason.LIFETIME_INVALID,
          "the permit ends before it begins",
          "iat and nbf up to " + expiresAt,
          start.toString());
    }
    if (expiresAt.compareTo(BigInteger.valueOf(earliestEnd)) < 0) {
      throw StepFailure.refused(
          Step.LIFETIME,
          Reason.EXPIRED,
          "the permit has expired",
          "exp from " + earliestEnd + clock(now),
          expiresAt.toString());
    }
    long latestStart = now + skew;
    if (start.compareTo(BigInteger.valueOf(latestStart)) > 0) {
      throw StepFailure.refused(
          Step.LIFETIME,
          Reason.NOT_YET_VALID,
          "the permit's time has not come",
          "iat and nbf up to " + latestStart + clock(now),
          start.toString());
    }
    return new Lifetime(
        Instant.ofEpochSecond(issuedAt.longValueExact()),
        Instant.ofEpochSecond(expiresAt.longValueExact()));
  }

  /** Step 5 refuses entries of unknown types. Here they are only skipped. */
  private Duration longestLife(SignedPermit permit) {
    List<?> entries =
        permit.claim("authorization_details") instanceof List<?> list ? list : List.of();
    Duration lowest = null;
    for (Object entry : entries) {
      ActionType type = entry instanceof Map<?, ?> members ? types.get(members.get("type")) : null;
      if (type != null) {
        lowest =
            lowest == null
                ? type.maxLifetime()
                : Collections.min(List.of(lowest, type.maxLifetime()));
      }
    }
    return Objects.requireNonNullElse(lowest, PermitFormat.DEFAULT_MAX_LIFETIME);
  }

  private String clock(long now) {
    return " (it is " + now + ", and the skew is " + skew + " s)";
  }

  private static BigInteger time(SignedPermit permit, String name) throws StepFailure {
    if (permit.claim(name) instanceof BigInteger seconds) {
      return seconds;
    }
    throw StepFailure.refused(
        Step.LIFETIME,
        Reason.LIFETIME_INVALID,
        "the permit's " + name + " is not in whole seconds",
        "an integer",
        JsonWriter.brief(permit.claim(name)));
  }
}
