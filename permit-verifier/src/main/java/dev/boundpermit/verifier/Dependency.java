package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.text.Text;

/** What failed to answer, so that a request could not be checked. Later releases may add more. */
public enum Dependency {
  /** The key set of the issuer. */
  ISSUER_KEYS,
  /** The source of presenters' keys. It failed, or does not have this key. */
  PRESENTER_KEY_DIRECTORY,
  /** An {@link ActionRule}. */
  ACTION_RULE,
  /** The issuer's status list, or the {@link StatusCheck}. */
  STATUS,
  /** The {@link MandateEvaluator}. */
  MANDATE,
  /** A {@link LocalPolicy}. */
  LOCAL_POLICY,
  /** The consume store. It is down or full. */
  CONSUME_STORE,
  /** The verifier itself, or its clock. */
  INTERNAL,
  /** The audit log. It is failing, or too slow. */
  AUDIT_LOG,
  /** The signer of confirmations. It is failing, or too slow. */
  CONFIRMATION_KEY;

  /** Returns the spelling on the wire, such as {@code consume-store}. */
  public String code() {
    return Text.lowerAscii(name()).replace('_', '-');
  }
}
