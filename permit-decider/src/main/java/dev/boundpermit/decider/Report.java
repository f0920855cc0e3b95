package dev.boundpermit.decider;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.ReportedOutcome;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The outcome of a permitted action, as its caller reports it. Immutable. */
public final class Report {
  /**
   * What happened. The reserved money counts as spent unless it is known that the action had no
   * effect. If a permit was handed out, only the recipient's confirmation can show that.
   */
  public enum Outcome {
    /** It was done. */
    SUCCESS,
    /** It failed, perhaps after it had an effect. */
    FAILURE,
    /** No answer came in time, so it is unknown whether it had an effect. */
    TIMEOUT,
    /** It was never tried. This releases its money, unless a permit was handed out. */
    NOT_ATTEMPTED;

    /** Returns its name on the wire, such as {@code not_attempted}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  final ReportedOutcome data;

  private Report(
      long intent,
      @Nullable UUID request,
      Outcome outcome,
      boolean noEffect,
      @Nullable String payloadJson,
      @Nullable String error,
      @Nullable String confirmation) {
    data =
        new ReportedOutcome(intent, request, outcome, noEffect, payloadJson, error, confirmation);
  }

  /** Reports on the decision that has this {@link Decision#id}. */
  public static Report of(long decisionId, Outcome outcome) {
    return new Report(
        decisionId, null, requireNonNull(outcome, "outcome"), false, null, null, null);
  }

  /**
   * Returns this report, saying that the failure had no effect. This releases its money, unless a
   * permit was handed out.
   */
  public Report withNoEffect() {
    return new Report(
        data.intent(),
        data.request(),
        data.outcome(),
        true,
        data.payloadJson(),
        data.error(),
        data.confirmation());
  }

  /**
   * Returns this report with the id of the request that was permitted. It is then refused if the
   * decision has another, as when a restored database has given its row number to another action.
   */
  public Report withRequestId(UUID id) {
    return new Report(
        data.intent(),
        requireNonNull(id, "id"),
        data.outcome(),
        data.noEffect(),
        data.payloadJson(),
        data.error(),
        data.confirmation());
  }

  /** Returns this report with the action's result, which goes into the ledger. */
  public Report withPayload(Map<String, ? extends @Nullable Object> payload) {
    return new Report(
        data.intent(),
        data.request(),
        data.outcome(),
        data.noEffect(),
        ArgumentChecks.json("payload", payload),
        data.error(),
        data.confirmation());
  }

  /** Returns this report with what went wrong, which goes into the ledger. */
  public Report withError(String error) {
    return new Report(
        data.intent(),
        data.request(),
        data.outcome(),
        data.noEffect(),
        data.payloadJson(),
        ArgumentChecks.text("error", error),
        data.confirmation());
  }

  /**
   * Returns this report with the recipient's confirmation, for a policy that has {@code
   * confirmed_by}.
   */
  public Report withConfirmation(String token) {
    return new Report(
        data.intent(),
        data.request(),
        data.outcome(),
        data.noEffect(),
        data.payloadJson(),
        data.error(),
        requireNonNull(token, "token"));
  }
}
