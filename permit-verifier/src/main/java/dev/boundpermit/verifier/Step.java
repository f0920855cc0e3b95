package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.text.Text;

/** The thirteen checks, in the order in which they run. */
public enum Step {
  /** The permit is one well-formed token. */
  FORM,
  /** A trusted issuer signed it. */
  ISSUER,
  /** It is for this recipient alone. */
  AUDIENCE,
  /** Its lifetime is short enough, and includes the present. */
  LIFETIME,
  /** Every type that it grants is known. */
  TYPE,
  /** The issuer may grant them, and this much. */
  SCOPE,
  /** The body has the digest that the request states. */
  CONTENT,
  /** The key that the permit names signed this request. */
  SIGNATURE,
  /** The request asks for the action that was decided. */
  ACTION,
  /** The issuer has not revoked it. */
  CURRENTNESS,
  /** The mandate, if one is cited, allows it. */
  MANDATE,
  /** The policy of the recipient allows it. */
  POLICY,
  /** The permit is used up. No other step changes anything. */
  CONSUME;

  /** Returns the step's number, from 1 to 13. */
  @SuppressWarnings("EnumOrdinal") // The protocol fixes the order.
  public int number() {
    return ordinal() + 1;
  }

  /** Returns the step's name, such as {@code audience}. */
  public String code() {
    return Text.lowerAscii(name()).replace('_', '-');
  }
}
