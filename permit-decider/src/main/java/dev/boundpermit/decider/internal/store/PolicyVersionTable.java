package dev.boundpermit.decider.internal.store;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import dev.boundpermit.decider.internal.policy.PolicyChanges;
import dev.boundpermit.decider.internal.policy.PolicyReader;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.List;

/** The table of policy versions. Ratifying a version stores its snapshot and puts it in force. */
public record PolicyVersionTable(DeciderTransaction transaction) {
  public Rules load(String version) throws SQLException {
    String snapshot =
        transaction
            .sql()
            .first(
                "SELECT snapshot FROM boundpermit_version WHERE version = ? LIMIT 1",
                row -> row.getString(1),
                version)
            .orElseThrow(
                () -> DeciderFailure.notFound("no version " + quote(version) + " was ratified"));
    return PolicyReader.readSnapshot(snapshot)
        .filter(read -> read.version().equals(version))
        .orElseThrow(
            () -> new SQLDataException("the stored snapshot is not that of version " + version));
  }

  /** Returns the ledger row of every ratification, the oldest first. */
  public List<LedgerRow> ratifications() throws SQLException {
    return transaction
        .sql()
        .list(
            "SELECT seq, line FROM boundpermit_version JOIN boundpermit_ledger USING (seq) ORDER BY seq",
            row -> new LedgerRow(row.getLong(1), row.getString(2)));
  }

  /** Returns the ratification of the version that was in force at a row. */
  public LedgerRow ratificationBefore(long seq) throws SQLException {
    return transaction.row(
        transaction
            .sql()
            .first(
                "SELECT max(seq) FROM boundpermit_version WHERE seq < ?",
                row -> row.getLong(1),
                seq)
            .orElseThrow());
  }

  /** Returns the number of the last ratification's row, or 0. */
  long lastRatification() throws SQLException {
    return transaction
        .sql()
        .first("SELECT max(seq) FROM boundpermit_version", row -> row.getLong(1))
        .orElseThrow();
  }

  /** Returns the rules in force, unless they may not decide. */
  public Rules usable() throws SQLException {
    Rules rules = transaction.rules();
    if (rules.unusable().isPresent()) {
      throw new DeciderFailure(
          DeciderException.Kind.NOT_RATIFIED,
          rules.unusable().get() + ". It is the version in force, so ratify corrected policies",
          null);
    }
    return rules;
  }

  @CanIgnoreReturnValue
  public LedgerRow ratify(Rules rules, ActorIdentity by) throws SQLException {
    if (rules.version().equals(transaction.version())) {
      throw DeciderFailure.conflict("version " + transaction.version() + " is in force already");
    }
    if (rules.unusable().isPresent()) {
      throw new DeciderFailure(DeciderException.Kind.INVALID, rules.unusable().get(), null);
    }
    PolicyChanges changes = new PolicyChanges(transaction.rules(), rules);
    Long request =
        transaction.rules().needsSecondAdmin()
            ? new ChangeRequests(transaction)
                .requireSecondAdmin(
                    by,
                    SecondAdminRule.ratification(lastRatification(), rules.version()),
                    null,
                    "ratify version " + rules.version(),
                    changes.sentences())
            : null;
    LedgerRow row =
        transaction.append(
            LedgerRow.Kind.RATIFICATION,
            by.with(
                JsonValues.members(
                    "policy_version", rules.version(),
                    "replaces", transaction.version(),
                    "requested_in", request,
                    "requested_by", request == null ? null : transaction.row(request).string("by"),
                    "second_admin", rules.needsSecondAdmin() ? true : null,
                    "kill_switch", transaction.killSwitch(),
                    "changes", changes.sentences(),
                    "changed_types", changes.changedTypes(),
                    "revoked",
                        new RevocationTable(transaction).revokeTypes(changes.changedTypes()))));
    transaction.change(
        "INSERT INTO boundpermit_version VALUES (?, ?, ?)",
        row.seq(),
        rules.version(),
        rules.snapshot());
    new ProposalGrants(transaction, rules).recountAll();
    return row;
  }
}
