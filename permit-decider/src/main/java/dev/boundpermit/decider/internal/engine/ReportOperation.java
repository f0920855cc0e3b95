package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.issuer.Confirmation;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Records the outcome of a permitted action, and releases its reserved money if it is known to have
 * had no effect.
 */
public record ReportOperation(DeciderTransaction transaction, @Nullable String issuer) {
  /** About what a report stores besides the caller's text. */
  private static final int FIXED_BYTES = 1024;

  /**
   * A report with at most this much text is never refused by the rate limit, so a caller can always
   * report an outcome.
   */
  private static final int SHORT_REPORT_BYTES = 2048;

  public Supplier<DecisionAnswer> run(
      CallerIdentity caller, ReportedOutcome report, RateLimit rateLimit) throws SQLException {
    caller.current(transaction);
    IntentTable intents = new IntentTable(transaction);
    String permit = intents.pending(report.intent()).orElse(null);
    boolean isLate = permit == null;
    if (isLate && report.confirmation() != null) {
      permit = intents.unconfirmed(report.intent()).orElse(null);
    }
    LedgerRow intent = permit == null ? null : transaction.row(report.intent());
    if (permit == null || intent == null || !intent.caller().equals(caller.name())) {
      throw notPending(report);
    } else if (report.request() != null
        && !report.request().toString().equals(intent.requestId())) {
      throw DeciderFailure.notFound(
          "intent "
              + report.intent()
              + " was permitted under another request id, so the report is about another action");
    }
    Confirmation confirmation =
        new ReportedConfirmationCheck(transaction).verify(report, intent, permit);
    // A caller with a permit could use it and then report that it did not. So if there is a permit,
    // only the recipient's confirmation releases the money.
    boolean release =
        intent.has("permit_id")
            ? confirmation != null && confirmation.showsNoEffect()
            : report.claimsNothingHappened();
    if (isLate || release) {
      requireUnsettled(intent, report);
    }
    if (isLate) {
      requireConclusive(confirmation, report);
    }
    charge(caller, report, rateLimit);
    if (release) {
      intents.release(intent, caller.asActor(), whyReleased(report, confirmation));
    } else if (isLate) {
      intents.confirmed(intent.seq());
    } else if (report.outcome() != Report.Outcome.SUCCESS) {
      intents.awaitConfirmation(intent.seq());
    }
    LedgerRow result =
        intents.close(
            intent,
            report.outcome(),
            detail(report, release, confirmation),
            caller
                .asActor()
                .with(
                    JsonValues.members(
                        "no_effect",
                        report.noEffect(),
                        "payload_json",
                        report.payloadJson(),
                        "error",
                        report.error(),
                        "confirmation",
                        confirmation == null ? null : confirmation.token())));
    return () -> DecisionAnswer.later(intent, result, issuer);
  }

  private static DeciderFailure notPending(ReportedOutcome report) {
    return DeciderFailure.notFound(
        "this caller has no pending intent "
            + report.intent()
            + ": it was reported already, its hour has passed, or it is not this caller's");
  }

  private void requireUnsettled(LedgerRow intent, ReportedOutcome report) throws SQLException {
    RequestTable requests = new RequestTable(transaction);
    RequestTable.KnownRequest known = requests.of(intent);
    if (known.release() != 0 || requests.succeeded(known)) {
      throw notPending(report);
    }
  }

  /**
   * A second or overdue report is accepted only with a confirmation that shows whether the action
   * happened.
   */
  private static void requireConclusive(
      @Nullable Confirmation confirmation, ReportedOutcome report) {
    if (confirmation == null) {
      throw notPending(report);
    } else if (confirmation.outcome() != Confirmation.Outcome.EFFECTED
        && !confirmation.showsNoEffect()) {
      throw new DeciderFailure(
          DeciderException.Kind.INVALID,
          "the intent is no longer pending, and this confirmation shows neither that the action happened nor that it cannot",
          null);
    }
  }

  private void charge(CallerIdentity caller, ReportedOutcome report, RateLimit rateLimit) {
    long bytes =
        CallerText.storedBytes(report.payloadJson()) + CallerText.storedBytes(report.error());
    if (bytes > SHORT_REPORT_BYTES) {
      rateLimit.require(caller, FIXED_BYTES + bytes, transaction.now());
    } else {
      rateLimit.charge(caller, FIXED_BYTES + bytes, transaction.now());
    }
  }

  private static String whyReleased(ReportedOutcome report, @Nullable Confirmation confirmation) {
    if (confirmation != null) {
      return "the recipient confirms that it had no effect";
    }
    return "it is reported as "
        + (report.outcome() == Report.Outcome.FAILURE ? "having no effect" : "not attempted");
  }

  private static String detail(
      ReportedOutcome report, boolean released, @Nullable Confirmation confirmation) {
    if (report.claimsNothingHappened() && !released) {
      return "the money stays spent, because a permit was handed out: only an admin, or the recipient's confirmation of a refusal at step 13 for local-policy, releases it";
    } else if (report.noEffect() && report.outcome() != Report.Outcome.FAILURE) {
      return "no_effect counts only with a failure";
    } else if (released) {
      return "what it held under its caps and limits on money is released";
    }
    return report.confirmation() != null && confirmation == null
        ? "the confirmation was not checked: the policy has no confirmed_by"
        : "";
  }
}
