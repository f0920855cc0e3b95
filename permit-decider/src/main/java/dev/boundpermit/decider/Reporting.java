package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.policy.Presentation;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
import dev.boundpermit.issuer.ConfirmationVerifier;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Settles or releases the money of one intent. */
record Reporting(Book book, @Nullable String issuer) {
  /** About what a report stores besides the caller's text. */
  private static final int FIXED_BYTES = 1024;

  /** A report with no more text is never refused for its rate, so no outcome need be lost. */
  private static final int SHORT_REPORT_BYTES = 2048;

  Supplier<Decision> report(Caller caller, Report report, RateLimit rateLimit) throws SQLException {
    Intents intents = new Intents(book);
    String permit = intents.pending(report.intent).orElse(null);
    boolean isLate = permit == null;
    if (isLate && report.confirmation != null) {
      permit = intents.unconfirmed(report.intent).orElse(null);
    }
    Row intent = permit == null ? null : book.row(report.intent);
    if (permit == null || intent == null || !intent.caller().equals(caller.name)) {
      throw notPending(report);
    }
    Confirmation confirmation = confirmation(report, intent, permit);
    // Whoever holds a permit could use it and report otherwise, so their word releases nothing.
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
      intents.release(intent, caller.name, whyReleased(report, confirmation));
    } else if (isLate) {
      intents.confirmed(intent.seq());
    } else if (report.outcome != Report.Outcome.SUCCESS) {
      intents.awaitConfirmation(intent.seq());
    }
    Row result =
        intents.close(
            intent,
            report.outcome,
            detail(report, release, confirmation),
            JsonValues.members(
                "no_effect",
                report.noEffect,
                "payload_json",
                report.payloadJson,
                "error",
                report.error,
                "confirmation",
                confirmation == null ? null : confirmation.token()));
    return () -> Decision.later(intent, result, issuer);
  }

  private static DeciderException notPending(Report report) {
    return DeciderException.notFound(
        "this caller has no pending intent "
            + report.intent
            + ": it was reported already, its hour has passed, or it is not this caller's");
  }

  private void requireUnsettled(Row intent, Report report) throws SQLException {
    Requests requests = new Requests(book);
    Requests.Seen seen = requests.of(intent);
    if (seen.release() != 0 || requests.succeeded(seen)) {
      throw notPending(report);
    }
  }

  /** Only a confirmation that ends the doubt is taken after the first report, or after the hour. */
  private static void requireConclusive(@Nullable Confirmation confirmation, Report report) {
    if (confirmation == null) {
      throw notPending(report);
    } else if (confirmation.outcome() != Confirmation.Outcome.EFFECTED
        && !confirmation.showsNoEffect()) {
      throw new DeciderException(
          DeciderException.Kind.INVALID,
          "the intent is no longer pending, and this confirmation shows neither that the action happened nor that it cannot",
          null);
    }
  }

  private void charge(Caller caller, Report report, RateLimit rateLimit) {
    long bytes = CallerText.storedBytes(report.payloadJson) + CallerText.storedBytes(report.error);
    if (bytes > SHORT_REPORT_BYTES) {
      rateLimit.require(caller, FIXED_BYTES + bytes, book.now);
    } else {
      rateLimit.charge(caller, FIXED_BYTES + bytes, book.now);
    }
  }

  private static String whyReleased(Report report, @Nullable Confirmation confirmation) {
    if (confirmation != null) {
      return "the recipient confirms that it had no effect";
    }
    return "it is reported as "
        + (report.outcome == Report.Outcome.FAILURE ? "having no effect" : "not attempted");
  }

  /** Returns the report's confirmation, checked; null if it has none, or no key can check it. */
  private @Nullable Confirmation confirmation(Report report, Row intent, String permit)
      throws SQLException {
    if (report.confirmation == null || !intent.has("permit_id")) {
      return null;
    } else if (!Intents.digest(permit).equals(intent.string("permit_digest"))) {
      throw new SQLException("the stored permit is not that of row " + intent.seq());
    }
    List<VerificationKey> keys = witnesses(intent);
    return keys.isEmpty() ? null : confirmed(report.confirmation, report, intent, permit, keys);
  }

  Supplier<Decision> release(long id, String by, boolean force) throws SQLException {
    Row intent =
        book.find(id)
            .filter(row -> row.is(Row.Kind.EXEC_INTENT))
            .orElseThrow(() -> DeciderException.notFound("there is no intent " + id));
    Requests requests = new Requests(book);
    Requests.Seen seen = requests.of(intent);
    if (seen.release() != 0) {
      throw DeciderException.conflict("its money was released already");
    } else if (requests.succeeded(seen)) {
      throw DeciderException.conflict("nothing is released: the action is reported as a success");
    }
    Instant safe =
        intent.createdAt().plus(PermitFormat.DEFAULT_MAX_LIFETIME).plus(Revocations.GRACE);
    if (!force && intent.optional("permit_id").isPresent() && book.now.isBefore(safe)) {
      throw DeciderException.conflict(
          "nothing is released: its permit could be used until " + safe + "; wait, or force it");
    }
    Intents intents = new Intents(book);
    intents.release(intent, by, "an admin has found that it had no effect");
    Row result =
        seen.result() != 0
            ? book.row(seen.result())
            : intents.close(
                intent,
                Report.Outcome.FAILURE,
                "an admin released its money",
                JsonValues.members("no_effect", true));
    return () -> Decision.later(intent, result, issuer);
  }

  /**
   * Today's keys count, since one may have been withdrawn. With none today, those of the decision
   * do.
   */
  private List<VerificationKey> witnesses(Row intent) throws SQLException {
    Function<Rules, List<VerificationKey>> listed =
        rules ->
            rules
                .rule(intent.string("action_type"))
                .map(Rule::presentation)
                .filter(due -> intent.string("present_bound").equals(due.audience()))
                .map(Presentation::confirmedBy)
                .orElse(List.of());
    List<VerificationKey> today = listed.apply(book.rules());
    String version = intent.string("policy_version");
    return !today.isEmpty() || version.equals(book.version)
        ? today
        : listed.apply(Books.load(book.sql, version));
  }

  private static Confirmation confirmed(
      String token, Report report, Row intent, String permit, List<VerificationKey> keys) {
    String recipient = intent.string("present_bound");
    ConfirmationVerifier verifier = ConfirmationVerifier.of(recipient, keys.get(0));
    for (VerificationKey key : keys.subList(1, keys.size())) {
      verifier = verifier.and(recipient, key);
    }
    Confirmation confirmation;
    try {
      confirmation = verifier.verifyForPermit(token, permit);
    } catch (ConfirmationException e) {
      throw new DeciderException(
          DeciderException.Kind.INVALID, "the confirmation does not hold: " + e.getMessage(), e);
    }
    boolean agrees =
        switch (confirmation.outcome()) {
          case EFFECTED -> report.outcome == Report.Outcome.SUCCESS;
          case REFUSED ->
              report.outcome == Report.Outcome.FAILURE
                  || report.outcome == Report.Outcome.NOT_ATTEMPTED;
          case EFFECT_UNKNOWN ->
              report.outcome != Report.Outcome.SUCCESS && !report.claimsNothingHappened();
        };
    if (!agrees) {
      throw new DeciderException(
          DeciderException.Kind.INVALID,
          "the report does not agree with its confirmation, which says "
              + confirmation.outcome().code(),
          null);
    }
    return confirmation;
  }

  private static String detail(
      Report report, boolean released, @Nullable Confirmation confirmation) {
    if (report.claimsNothingHappened() && !released) {
      return "the money stays spent, because a permit was handed out: only an admin, or the recipient's confirmation of a refusal at step 13 for local-policy, releases it";
    } else if (report.noEffect && report.outcome != Report.Outcome.FAILURE) {
      return "no_effect counts only with a failure";
    } else if (released) {
      return "what it held under its caps on money is released";
    }
    return report.confirmation != null && confirmation == null
        ? "the confirmation was not checked: the policy has no confirmed_by"
        : "";
  }
}
