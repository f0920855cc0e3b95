package dev.boundpermit.core;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import dev.boundpermit.core.internal.json.StrictJson;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent asks to have done, as a JSON object. A permit is bound to its {@link #digest}.
 * Immutable; two actions are equal when their digests are.
 *
 * <p>Every action has one meaning for any reader: no object in it has two names that a common
 * decoder takes for one, such as {@code amount_eur} and {@code amountEur}, no string has a lone
 * surrogate, and no number changes its value in canonical form.
 */
public final class Action {
  private static final byte[] DIGEST_PREFIX = "aadp:action:v1\0".getBytes(US_ASCII);

  private final Map<String, @Nullable Object> members;
  private final byte[] json;
  private final String digest;

  private Action(Map<String, @Nullable Object> members) {
    this.members = members;
    this.json = CanonicalJson.utf8(members);
    this.digest = Digests.of(DIGEST_PREFIX, json);
  }

  /**
   * Reads an action from a JSON object.
   *
   * @throws IllegalArgumentException if it is not strict JSON with one meaning, is nested deeper
   *     than 64, or has a number with digits or an exponent past 100
   */
  public static Action parse(String json) {
    return of(StrictJson.object(json, JsonLimits.DEFAULT));
  }

  /**
   * Makes an action from a copy of these members. A value is a {@code String}, {@code Boolean},
   * {@code Integer}, {@code Long}, {@code BigInteger}, {@code BigDecimal}, {@code Double}, {@code
   * null}, or a {@code List} or {@code Map} of such values.
   *
   * @throws IllegalArgumentException for any other value, or if the action has no one meaning
   */
  public static Action of(Map<String, ? extends @Nullable Object> members) {
    return new Action(ActionValues.of(members));
  }

  /**
   * Returns the members, unmodifiable at every depth. A number is as {@link #toJson} spells it,
   * however it was sent: a {@code BigInteger} if that has no fraction and no exponent, and
   * otherwise a {@code BigDecimal}. So {@code 40.50} is 40.5, and {@code 1e2} is 100.
   */
  public Map<String, @Nullable Object> members() {
    return members;
  }

  /**
   * Returns a member that is a string.
   *
   * @throws IllegalArgumentException if it is missing or something else
   */
  public String string(String name) {
    if (members.get(name) instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException("the action has no string called " + quote(name));
  }

  /**
   * Returns an exact amount: a member that is a number, or a string that spells a JSON number.
   *
   * @throws IllegalArgumentException if it is missing or something else
   */
  public BigDecimal decimal(String name) {
    return JsonNumbers.amount(members.get(name), JsonLimits.HIGHEST.numberSize())
        .orElseThrow(
            () -> new IllegalArgumentException("the action has no number called " + quote(name)));
  }

  /** Returns the canonical JSON that is digested. Bind this to your own classes, not the body. */
  public String toJson() {
    return new String(json, UTF_8);
  }

  /** Returns the permit's {@code action_digest} for this action, {@code sha-256=:BASE64:}. */
  public String digest() {
    return digest;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Action that && digest.equals(that.digest);
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }

  /** Shows the digest alone, so that a log does not fill with payment details. */
  @Override
  public String toString() {
    return "Action[" + digest + ']';
  }
}
