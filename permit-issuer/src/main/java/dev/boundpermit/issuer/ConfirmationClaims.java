package dev.boundpermit.issuer;

import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.jws.JwsHeader;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The claims of a confirmation whose shape is right. Nobody is known to have signed them. */
record ConfirmationClaims(Map<String, @Nullable Object> members) {
  private static final int LAST_STEP = 13;

  /** Throws {@link FormatException} if the token is no confirmation. */
  static ConfirmationClaims of(CompactJws token) {
    Set<JwsHeader.Defect> defects = JwsHeader.defects(token.header(), ConfirmationFormat.TYPE);
    if (defects.contains(JwsHeader.Defect.TYPE) || defects.contains(JwsHeader.Defect.CRITICAL)) {
      throw new FormatException("typ must be " + ConfirmationFormat.TYPE + ", with no crit");
    }
    if (!defects.isEmpty()) {
      throw new FormatException("alg must be EdDSA");
    }
    ConfirmationClaims claims = new ConfirmationClaims(token.claims());
    claims.requireShape();
    return claims;
  }

  String recipient() {
    return text("iss").orElseThrow(() -> new FormatException("iss must be a string"));
  }

  Instant issuedAt() {
    if (members.get("iat") instanceof BigInteger seconds && seconds.bitLength() < 48) {
      return Instant.ofEpochSecond(seconds.longValue());
    }
    throw new FormatException("iat must be an integer time");
  }

  Confirmation.Outcome outcome() {
    return Arrays.stream(Confirmation.Outcome.values())
        .filter(known -> known.code().equals(members.get("outcome")))
        .findFirst()
        .orElseThrow(() -> new FormatException("the outcome is unknown"));
  }

  OptionalInt step() {
    return members.get("step") instanceof BigInteger step
            && step.signum() > 0
            && step.compareTo(BigInteger.valueOf(LAST_STEP)) <= 0
        ? OptionalInt.of(step.intValue())
        : OptionalInt.empty();
  }

  /** Returns the string at a member, or at a member of a member, unless it is empty. */
  Optional<String> text(String... path) {
    return parent(path).get(path[path.length - 1]) instanceof String text && !text.isEmpty()
        ? Optional.of(text)
        : Optional.empty();
  }

  private void requireShape() {
    var unusedRecipient = recipient();
    var unusedTime = issuedAt();
    boolean refused = outcome() == Confirmation.Outcome.REFUSED;
    boolean byDependency = refused && members.containsKey("dependency");
    requireText(outcome() == Confirmation.Outcome.EFFECTED, "recipient_action_id");
    requireText(byDependency, "dependency");
    requireText(refused && !byDependency, "reason");
    require(refused && !byDependency, step().isPresent(), "step");

    int passed = byDependency ? dependencyStep() - 1 : step().orElse(LAST_STEP + 1) - 1;
    require(passed >= 1, members.get("permit") instanceof Map, "permit");
    for (String name : List.of("iss", "jti", "digest")) {
      requireText(passed >= 1, "permit", name);
    }
    if (members.containsKey("request") && !(members.get("request") instanceof Map)) {
      throw new FormatException("request must be an object");
    }
    requireText(passed >= 7, "request", "content_digest");
    requireText(passed >= 8, "request", "signature_base_digest");
    requireText(passed >= 9, "action_digest");
  }

  private int dependencyStep() {
    return text("dependency")
        .map(ConfirmationFormat.DEPENDENCY_STEPS::get)
        .orElseThrow(() -> new FormatException("the dependency is unknown"));
  }

  private void requireText(boolean due, String... path) {
    require(due, text(path).isPresent(), path);
  }

  private void require(boolean due, boolean sound, String... path) {
    if (due ? !sound : parent(path).containsKey(path[path.length - 1])) {
      throw new FormatException(
          String.join(".", path)
              + (due
                  ? " is missing or of the wrong kind"
                  : " does not belong with this outcome and step"));
    }
  }

  private Map<?, ?> parent(String... path) {
    if (path.length == 1) {
      return members;
    }
    return members.get(path[0]) instanceof Map<?, ?> inner ? inner : Map.of();
  }
}
