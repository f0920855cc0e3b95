package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.PermitSettings;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Checks the confirmation in a report: a key that the policy lists signed it, it is about this
 * permit, and it agrees with the report.
 */
record ReportedConfirmationCheck(DeciderTransaction transaction) {
  /** Returns the report's confirmation, checked; null if it has none, or no key can check it. */
  @Nullable Confirmation verify(ReportedOutcome report, LedgerRow intent, String permit)
      throws SQLException {
    if (report.confirmation() == null || !intent.has("permit_id")) {
      return null;
    } else if (!IntentRows.permitDigest(permit).equals(intent.string("permit_digest"))) {
      throw new SQLException("the stored permit is not that of row " + intent.seq());
    }
    List<VerificationKey> keys = confirmationKeys(intent);
    return keys.isEmpty() ? null : confirmed(report.confirmation(), report, intent, permit, keys);
  }

  /**
   * Returns the keys that may sign this action's confirmation. The current policy's keys apply,
   * because a key may have been withdrawn since the decision. If the current policy lists none,
   * those of the policy that made the decision apply.
   */
  private List<VerificationKey> confirmationKeys(LedgerRow intent) throws SQLException {
    Function<Rules, List<VerificationKey>> listed =
        rules ->
            rules
                .rule(intent.string("action_type"))
                .map(Rule::permitSettings)
                .filter(settings -> intent.string("present_bound").equals(settings.audience()))
                .map(PermitSettings::confirmedBy)
                .orElse(List.of());
    List<VerificationKey> today = listed.apply(transaction.rules());
    return today.isEmpty()
        ? listed.apply(transaction.rulesOf(intent.string("policy_version")))
        : today;
  }

  private static Confirmation confirmed(
      String token,
      ReportedOutcome report,
      LedgerRow intent,
      String permit,
      List<VerificationKey> keys) {
    String recipient = intent.string("present_bound");
    ConfirmationVerifier verifier = ConfirmationVerifier.of(recipient, keys.get(0));
    for (VerificationKey key : keys.subList(1, keys.size())) {
      verifier = verifier.and(recipient, key);
    }
    Confirmation confirmation;
    try {
      confirmation = verifier.verifyForPermit(token, permit);
    } catch (ConfirmationException e) {
      throw new DeciderFailure(
          DeciderException.Kind.INVALID, "the confirmation is not valid: " + e.getMessage(), e);
    }
    boolean agrees =
        switch (confirmation.outcome()) {
          case EFFECTED -> report.outcome() == Report.Outcome.SUCCESS;
          case REFUSED ->
              report.outcome() == Report.Outcome.FAILURE
                  || report.outcome() == Report.Outcome.NOT_ATTEMPTED;
          case EFFECT_UNKNOWN ->
              report.outcome() != Report.Outcome.SUCCESS && !report.claimsNothingHappened();
        };
    if (!agrees) {
      throw new DeciderFailure(
          DeciderException.Kind.INVALID,
          "the report does not agree with its confirmation, which says "
              + confirmation.outcome().code(),
          null);
    }
    return confirmation;
  }
}
