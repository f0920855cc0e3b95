package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.UndoCheck;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Decides, acts and reports in one call, for actions that this process takes itself. Immutable. */
public final class ActionExecutor {
  private static final int LONGEST_PAYLOAD = 1024 * 1024;

  private final Decider decider;
  private final Duration timeout;
  private final Map<String, Connector> connectors;

  private ActionExecutor(Decider decider, Duration timeout, Map<String, Connector> connectors) {
    this.decider = decider;
    this.timeout = timeout;
    this.connectors = Map.copyOf(connectors);
  }

  /**
   * Starts with no connectors.
   *
   * @param timeout how long an action is waited for, up to half an hour; then it is reported as in
   *     doubt
   */
  public static ActionExecutor of(Decider decider, Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(Duration.ofMinutes(30)) > 0) {
      throw new IllegalArgumentException(
          "the timeout must be above zero, and at most half an hour");
    }
    return new ActionExecutor(requireNonNull(decider, "decider"), timeout, Map.of());
  }

  /**
   * Returns this executor with a connector. An action whose compensating command has none needs a
   * person.
   */
  public ActionExecutor with(String actionType, Connector connector) {
    Map<String, Connector> more = new HashMap<>(connectors);
    if (more.put(actionType, connector) != null) {
      throw new IllegalArgumentException("there is already a connector for " + quote(actionType));
    }
    return new ActionExecutor(decider, timeout, more);
  }

  /**
   * Acts if the request is permitted. The answer is never {@code PERMITTED}: nothing is left to do.
   * A policy at tier 0 permits nothing, so a connector for it is not run, and the answer is {@code
   * FAILED}.
   */
  public Decision execute(Caller caller, ActionRequest request) {
    Decision decision = decider.decide(caller, request, connectors.keySet());
    if (decision.kind() == Decision.Kind.PERMITTED) {
      return report(caller, attempt(decision, request));
    }
    boolean meantToRun = request.data.undoOf() != 0 || connectors.containsKey(request.actionType());
    return decision.reason() == Reason.OBSERVE && meantToRun
        ? new Decision(
            decision.answer.as(
                Decision.Kind.FAILED,
                "nothing was run: the policy for "
                    + quote(request.actionType())
                    + " is at tier 0, which only records"))
        : decision;
  }

  /** The action is over, so its outcome is recorded even if its result is past the rate limit. */
  private Decision report(Caller caller, Report report) {
    try {
      return decider.report(caller, report);
    } catch (DeciderException e) {
      if (e.retryAfter().isEmpty()) {
        throw e;
      }
      return decider.report(
          caller,
          Report.of(report.data.intent(), report.data.outcome())
              .withError("its result was not kept: the caller is past its rate limit"));
    }
  }

  /**
   * Executes the compensating command of a successful action, with its parameters, under that
   * command's own policy. If that proposes it, have it granted and call {@link #undo(Caller, long,
   * long)}.
   *
   * @throws DeciderException if it is past {@link Decision#undoUntil}, or was undone already
   */
  public Decision undo(Caller caller, long decisionId) {
    return undo(caller, decisionId, 0);
  }

  /** Undoes with an approval. */
  public Decision undo(Caller caller, long decisionId, long approvalId) {
    LedgerRow intent =
        decider.store.read(
            transaction -> new UndoCheck(transaction).undoable(decisionId, caller.identity.name()));
    return execute(
        caller,
        ActionRequest.builder(intent.string("compensating_command"))
            .params(JsonText.object(intent.string("params_json")))
            .rationale("undoes action " + decisionId)
            .undoOf(decisionId)
            .approval(approvalId)
            .build());
  }

  private Report attempt(Decision decision, ActionRequest request) {
    Connector connector = connectors.get(request.actionType());
    if (connector == null || decision.audience().isPresent()) {
      return Report.of(decision.id(), Report.Outcome.NOT_ATTEMPTED)
          .withError(
              connector == null
                  ? "there is no connector for it"
                  : "it may only be presented to " + decision.audience().orElseThrow());
    }
    FutureTask<Report> acting = new FutureTask<>(() -> success(decision, connector.act(request)));
    DaemonThreads.start("action", acting);
    try {
      return Uninterruptibles.uninterruptibly(acting, timeout);
    } catch (TimeoutException e) {
      acting.cancel(true);
      return Report.of(decision.id(), Report.Outcome.TIMEOUT)
          .withError("it did not end within " + timeout.toMillis() + " ms");
    } catch (ExecutionException e) {
      return Report.of(decision.id(), Report.Outcome.FAILURE)
          .withError(Text.printable(Text.shorten(String.valueOf(e.getCause()))));
    }
  }

  /** The action is done, whatever is wrong with its result. */
  private static Report success(
      Decision decision, @Nullable Map<String, ? extends @Nullable Object> payload) {
    Report done = Report.of(decision.id(), Report.Outcome.SUCCESS);
    try {
      Report full = payload == null ? done : done.withPayload(payload);
      return Objects.toString(full.data.payloadJson()).length() > LONGEST_PAYLOAD
          ? done.withError("its result was too large to keep")
          : full;
    } catch (FormatException e) {
      return done.withError("its result was not kept: " + e.getMessage());
    }
  }
}
