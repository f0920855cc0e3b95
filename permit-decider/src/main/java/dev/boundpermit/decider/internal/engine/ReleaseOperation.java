package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.decider.internal.store.RevocationTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Releases the money of a permitted action that an admin has found to have had no effect. */
public record ReleaseOperation(DeciderTransaction transaction, @Nullable String issuer) {
  /** With {@code force}, it releases the money even while the permit could still be used. */
  public Supplier<DecisionAnswer> run(long id, ActorIdentity by, boolean force)
      throws SQLException {
    LedgerRow intent =
        transaction
            .find(id)
            .filter(row -> row.is(LedgerRow.Kind.EXEC_INTENT))
            .orElseThrow(() -> DeciderFailure.notFound("there is no intent " + id));
    RequestTable requests = new RequestTable(transaction);
    RequestTable.KnownRequest known = requests.of(intent);
    if (known.release() != 0) {
      throw DeciderFailure.conflict("its money was released already");
    } else if (requests.succeeded(known)) {
      throw DeciderFailure.conflict("nothing is released: the action is reported as a success");
    }
    Instant safe =
        intent.createdAt().plus(PermitFormat.DEFAULT_MAX_LIFETIME).plus(RevocationTable.GRACE);
    if (!force && intent.optional("permit_id").isPresent() && transaction.now().isBefore(safe)) {
      throw DeciderFailure.conflict(
          "nothing is released: its permit could be used until " + safe + "; wait, or force it");
    }
    IntentTable intents = new IntentTable(transaction);
    intents.release(intent, by, "an admin has found that it had no effect");
    LedgerRow result =
        known.result() != 0
            ? transaction.row(known.result())
            : intents.close(
                intent,
                Report.Outcome.FAILURE,
                IntentRows.CLOSED_BY_ADMIN,
                by.with(JsonValues.members("no_effect", true)));
    return () -> DecisionAnswer.later(intent, result, issuer);
  }
}
