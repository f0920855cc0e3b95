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

/**
 * Asks the decider, runs the action and reports its outcome, all in one call. Use it for actions
 * that this process takes itself, each through a {@link Connector}. Immutable.
 */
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
   * Returns an executor that has no connectors yet.
   *
   * @param timeout how long to wait for an action, at most half an hour. An action that takes
   *     longer is reported as {@link Report.Outcome#TIMEOUT}.
   */
  public static ActionExecutor of(Decider decider, Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(Duration.ofMinutes(30)) > 0) {
      throw new IllegalArgumentException(
          "the timeout must be above zero, and at most half an hour");
    }
    return new ActionExecutor(requireNonNull(decider, "decider"), timeout, Map.of());
  }

  /**
   * Returns a copy of this executor with a connector for one type of action. An action needs a
   * person's approval if there is no connector for its compensating command, which is the action
   * that undoes it.
   */
  public ActionExecutor with(String actionType, Connector connector) {
    Map<String, Connector> more = new HashMap<>(connectors);
    if (more.put(actionType, connector) != null) {
      throw new IllegalArgumentException("there is already a connector for " + quote(actionType));
    }
    return new ActionExecutor(decider, timeout, more);
  }

  /**
   * Runs the action if the request is permitted, and returns the decision after the outcome is
   * reported. The result is therefore never {@code PERMITTED}. A policy at tier 0 only records
   * requests, so its connector is not run, and the result is {@code FAILED}.
   *
   * @throws DeciderException with the {@linkplain DeciderException#unreported outcome}, if the
   *     action has run and its report fails
   */
  public Decision execute(Caller caller, ActionRequest request) {
    Decision decision = decider.decide(caller, request, connectors.keySet());
    if (decision.kind() == Decision.Kind.PERMITTED) {
      Report outcome = attempt(decision, request);
      try {
        return report(caller, outcome);
      } catch (DeciderException e) {
        throw e.withUnreported(outcome);
      }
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

  /**
   * Reports the outcome. If the action's result would exceed the caller's rate limit, the outcome
   * is reported without it, because the action has already run.
   */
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
   * Undoes a successful action, by executing its compensating command with the same parameters.
   * That command is decided under its own policy. If the result is {@code PROPOSED}, have an
   * approver grant it, and then call {@link #undo(Caller, long, long)}.
   *
   * @throws DeciderException if it is past {@link Decision#undoUntil}, or was undone already
   */
  public Decision undo(Caller caller, long decisionId) {
    return undo(caller, decisionId, 0);
  }

  /** Undoes an action, using an approval that was granted for the undo. */
  public Decision undo(Caller caller, long decisionId, long approvalId) {
    LedgerRow intent =
        decider.store.read(
            transaction ->
                new UndoCheck(transaction)
                    .undoable(decisionId, caller.identity.current(transaction).name()));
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
    FutureTask<Report> task = new FutureTask<>(() -> success(decision, connector.act(request)));
    DaemonThreads.start("action", task);
    try {
      return Uninterruptibles.uninterruptibly(task, timeout);
    } catch (TimeoutException e) {
      task.cancel(true);
      return Report.of(decision.id(), Report.Outcome.TIMEOUT)
          .withError("it did not end within " + timeout.toMillis() + " ms");
    } catch (ExecutionException e) {
      return Report.of(decision.id(), Report.Outcome.FAILURE)
          .withError(Text.printable(Text.shorten(String.valueOf(e.getCause()))));
    }
  }

  /** Reports a success even if the action's result cannot be stored. */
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
