package dev.boundpermit.issuer;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.Text;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A recipient's signed statement of what it did with a request that you sent. Only a {@link
 * ConfirmationVerifier} makes one. Immutable.
 */
public final class Confirmation {
  /** What the recipient says. */
  public enum Outcome {
    /** The action was carried out. */
    EFFECTED,
    /**
     * One delivery was turned away. Another may have been carried out: see {@link #showsNoEffect}.
     */
    REFUSED,
    /** The recipient does not know whether the action was carried out. */
    EFFECT_UNKNOWN;

    /** Returns the spelling on the wire, such as {@code effect-unknown}. */
    public String code() {
      return Text.lowerAscii(name()).replace('_', '-');
    }
  }

  private final String token;
  private final ConfirmationClaims claims;

  Confirmation(String token, ConfirmationClaims claims) {
    this.token = token;
    this.claims = claims;
  }

  /** Returns the compact JWS, to keep as evidence. It does not cover the response's body. */
  public String token() {
    return token;
  }

  /** Returns the recipient's name, which is the permit's audience. */
  public String recipient() {
    return claims.recipient();
  }

  /** Returns when the recipient checked the request. */
  public Instant issuedAt() {
    return claims.issuedAt();
  }

  /** Returns what the recipient says. */
  public Outcome outcome() {
    return claims.outcome();
  }

  /** Returns the recipient's name for the effect, if there was one. */
  public Optional<String> actionId() {
    return claims.text("recipient_action_id");
  }

  /** Returns the step that refused, unless a dependency did. */
  public OptionalInt step() {
    return claims.step();
  }

  /** Returns why that step refused. */
  public Optional<String> reason() {
    return claims.text("reason");
  }

  /** Returns what the recipient could not reach, if that is why it refused. */
  public Optional<String> dependency() {
    return claims.text("dependency");
  }

  /**
   * Tells whether the permit is used up with nothing done. No other refusal shows that it had no
   * effect.
   */
  public boolean showsNoEffect() {
    return step().orElse(0) == 13 && reason().orElse("").equals("local-policy");
  }

  /** Tells whether this and another show one permit carried out twice. */
  public boolean showsSecondUseWith(Confirmation other) {
    return outcome() == Outcome.EFFECTED
        && other.outcome() == Outcome.EFFECTED
        && claims.text("permit", "digest").equals(other.claims.text("permit", "digest"))
        && !token.equals(other.token);
  }

  @Override
  public String toString() {
    return outcome().code()
        + actionId().map(id -> " as " + quote(id)).orElse("")
        + reason().map(why -> " at step " + step().orElse(0) + ", " + quote(why)).orElse("")
        + dependency().map(what -> " for want of " + what).orElse("");
  }
}
