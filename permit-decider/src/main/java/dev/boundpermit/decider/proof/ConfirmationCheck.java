package dev.boundpermit.decider.proof;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that the recipient's confirmation is about this decision's permit and action. */
record ConfirmationCheck(Findings found, Result ofRows, DecisionRows rows) {
  private static final String NAME = "confirmation";

  /** Returns the confirmation, or null if there is no valid one. */
  @Nullable Confirmation run(
      @Nullable Rules rules, @Nullable String keyInFile, List<VerificationKey> brought) {
    LedgerRow report = rows.report();
    if (report == null || !report.has(NAME)) {
      unconfirmed(keyInFile, brought);
      return null;
    } else if (keyInFile == null) {
      found.fail(NAME, "The key that signed the confirmation is missing.");
      return null;
    }
    VerificationKey key = VerificationKey.parse(keyInFile);
    LedgerRow decision = rows.decision();
    Confirmation confirmation;
    try {
      confirmation =
          ConfirmationVerifier.of(decision.string("present_bound"), key)
              .verifyForDigests(
                  report.string(NAME),
                  decision.string("permit_digest"),
                  Action.of(JsonText.object(decision.string("params_json"))).digest());
    } catch (ConfirmationException e) {
      found.fail(NAME, "The confirmation is not valid: " + e.getMessage() + '.');
      return null;
    }
    if (!brought.isEmpty() && !isAmong(key, brought)) {
      found.fail(NAME, "The confirmation is not signed by a recipient's key that you brought.");
      return null;
    }
    found.add(NAME, ofRows, "The confirmation is signed by " + whoseKey(key, rules, brought));
    found.add(
        "permit_digest",
        ofRows,
        "It cites the digest of the permit that this decision handed out.");
    boolean sawAction = confirmation.dependency().isEmpty() && confirmation.step().orElse(13) > 9;
    found.add(
        "action_digest",
        sawAction ? ofRows : Result.NOT_PROVEN,
        sawAction
            ? "It cites the digest of exactly the parameters that were decided on."
            : "The recipient turned the request away before it had checked all of it.");
    return confirmation;
  }

  private void unconfirmed(@Nullable String keyInFile, List<VerificationKey> brought) {
    if (keyInFile != null || !brought.isEmpty()) {
      found.fail(
          NAME,
          (keyInFile == null ? "You brought" : "The evidence has")
              + " a recipient's key, but the evidence has no confirmation.");
    } else if (rows.isPermitted()) {
      found.add(
          NAME,
          Result.NOT_PROVEN,
          rows.report() == null
              ? "The evidence has no report, so it does not show what became of the action."
              : "The report has no confirmation, so the outcome is only the "
                  + (rows.isClosedByAdmin() ? "admin's" : "agent's")
                  + " word.");
    }
  }

  private String whoseKey(
      VerificationKey key, @Nullable Rules rules, List<VerificationKey> brought) {
    if (!brought.isEmpty()) {
      return "the recipient's trusted key " + key.thumbprint() + '.';
    }
    boolean isListed =
        rules != null
            && rules
                .rule(rows.actionType())
                .filter(rule -> isAmong(key, rule.permitSettings().confirmedBy()))
                .isPresent();
    return isListed
        ? "a key that the rule lists as the recipient's."
        : "the key "
            + key.thumbprint()
            + ". That it is the recipient's rests on the decider, which records only confirmations that it has checked.";
  }

  private static boolean isAmong(VerificationKey key, List<VerificationKey> keys) {
    return keys.stream().map(VerificationKey::thumbprint).anyMatch(key.thumbprint()::equals);
  }
}
