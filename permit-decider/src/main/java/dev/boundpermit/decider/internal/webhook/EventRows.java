package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.WebhookEvent;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which rows of the ledger are events, and of which type. */
final class EventRows {
  /** The kinds of row that can be an event, and the one that gives a budget room again. */
  static final Set<LedgerRow.Kind> SEARCHED =
      Set.of(
          LedgerRow.Kind.DECISION,
          LedgerRow.Kind.APPROVAL,
          LedgerRow.Kind.KILL_SWITCH,
          LedgerRow.Kind.RATIFICATION,
          LedgerRow.Kind.PRINCIPAL,
          LedgerRow.Kind.CHANGE_REQUEST,
          LedgerRow.Kind.RESERVATION_RELEASED);

  private EventRows() {}

  static Optional<WebhookEvent> typeOf(LedgerRow row) {
    return Optional.ofNullable(
        switch (EnumCodes.constant(LedgerRow.Kind.class, row.string("kind"))) {
          case DECISION -> ofDecision(row);
          case APPROVAL -> named("approval_" + row.string("answer"));
          case PRINCIPAL -> named("principal_" + row.string("event"));
          case KILL_SWITCH -> WebhookEvent.KILL_SWITCH_SET;
          case RATIFICATION -> WebhookEvent.POLICY_RATIFIED;
          case CHANGE_REQUEST -> WebhookEvent.CHANGE_REQUESTED;
          default -> null;
        });
  }

  private static @Nullable WebhookEvent ofDecision(LedgerRow row) {
    if (Proposal.isOpenedBy(row)) {
      return WebhookEvent.APPROVAL_PROPOSED;
    }
    return row.reason() == Reason.BUDGET_EXHAUSTED || row.reason() == Reason.RATE_EXHAUSTED
        ? WebhookEvent.BUDGET_EXHAUSTED
        : null;
  }

  private static WebhookEvent named(String code) {
    return EnumCodes.constant(WebhookEvent.class, code);
  }
}
