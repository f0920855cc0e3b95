package dev.boundpermit.decider.internal.anchor;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Proofs.Disclosure;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import dev.boundpermit.decider.internal.store.ProposalTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.decider.internal.tlog.MerkleTree;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the rows of one decision, and the rule that it was made under. It checks none of them, so
 * that whoever checks the evidence is the one who finds a fault.
 */
public record EvidenceCollector(DeciderTransaction transaction) {
  /** Returns the caller whose decision a row is, or is about. */
  public Optional<String> callerOf(long seq) throws SQLException {
    LedgerRow row = transaction.find(seq).orElse(null);
    if (row != null && row.has("parent_id")) {
      row = transaction.row(row.number("parent_id"));
    }
    return row != null && row.isDecision() ? Optional.of(row.caller()) : Optional.empty();
  }

  public EvidenceFile collect(long seq, @Nullable SignedRoot anchor, Disclosure disclosure)
      throws SQLException {
    MerkleTree<SQLException> tree =
        anchor == null ? null : new Prover(transaction, anchor).anchoredTree().tree();
    try {
      LedgerRow decision = decisionOf(Prover.existing(transaction, seq));
      List<LedgerRow> rows = rowsOf(decision);
      String version = decision.string("policy_version");
      boolean hasVersion = !version.equals(Rules.NONE.version());
      Rules rules = transaction.rulesOf(version);
      String recipientKey = recipientKey(decision, rows, rules);
      boolean withPolicies = hasVersion && disclosure == Disclosure.ALL_POLICIES;
      if (withPolicies) {
        rows.add(new PolicyVersionTable(transaction).ratificationBefore(decision.seq()));
      }
      rows.sort(Comparator.comparingLong(LedgerRow::seq));
      List<EvidenceFile.Entry> entries = new ArrayList<>();
      for (LedgerRow row : rows) {
        entries.add(
            new EvidenceFile.Entry(
                row.line(),
                tree == null || anchor == null || row.seq() > anchor.size()
                    ? null
                    : tree.inclusion(row.seq() - 1, anchor.size())));
      }
      return new EvidenceFile(
          decision.seq(),
          anchor,
          entries,
          showsRule(decision, disclosure)
              ? rules.excerpt(decision.string("action_type")).snapshot()
              : null,
          withPolicies ? rules.snapshot() : null,
          recipientKey);
    } catch (FormatException | SQLDataException e) {
      throw DeciderFailure.conflict(
          "the records of decision "
              + seq
              + " are not as the decider wrote them: "
              + e.getMessage());
    }
  }

  private static boolean showsRule(LedgerRow decision, Disclosure disclosure) {
    return decision.has(Rules.RULE_DIGEST)
        && !CallerText.isCut(decision, "action_type")
        && (disclosure != Disclosure.CALLERS_RULE
            || decision.reason() != Reason.CALLER_NOT_ALLOWED);
  }

  /** The story of a proposal that was used is that of the decision that used it. */
  private LedgerRow decisionOf(LedgerRow row) throws SQLException {
    LedgerRow decision = row.has("parent_id") ? transaction.row(row.number("parent_id")) : row;
    if (!decision.isDecision()) {
      throw DeciderFailure.notFound(
          "row " + row.seq() + " is not about a decision: its kind is " + row.string("kind"));
    }
    return Proposal.isOpenedBy(decision)
        ? new ProposalTable(transaction)
            .find(decision.seq())
            .flatMap(Proposal::use)
            .orElse(decision)
        : decision;
  }

  private List<LedgerRow> rowsOf(LedgerRow decision) throws SQLException {
    List<LedgerRow> rows = new ArrayList<>(List.of(decision));
    long proposalId = Proposal.idIn(decision);
    if (proposalId != 0) {
      if (proposalId != decision.seq()) {
        rows.add(transaction.row(proposalId));
      }
      new ProposalTable(transaction)
          .find(proposalId).stream()
              .flatMap(proposal -> proposal.events().stream())
              .filter(event -> event.is(LedgerRow.Kind.APPROVAL))
              .forEach(rows::add);
    }
    if (decision.is(LedgerRow.Kind.EXEC_INTENT)) {
      RequestTable.KnownRequest known =
          new RequestTable(transaction)
              .find(decision.requestId())
              .orElseThrow(() -> new FormatException("its request id is not known"));
      for (long later : List.of(known.result(), known.release())) {
        if (later != 0) {
          rows.add(transaction.row(later));
        }
      }
    }
    return rows;
  }

  /** The decider checks a report against the keys in force then, which may be newer. */
  private @Nullable String recipientKey(
      LedgerRow decision, List<LedgerRow> rows, Rules decidedUnder) throws SQLException {
    LedgerRow report = rows.stream().filter(row -> row.has("confirmation")).findAny().orElse(null);
    if (report == null) {
      return null;
    }
    Object id =
        CompactJws.parse(report.string("confirmation"), JsonLimits.DEFAULT).header().get("kid");
    Function<Rules, Optional<String>> listed =
        rules ->
            rules.rule(decision.string("action_type")).stream()
                .flatMap(rule -> rule.permitSettings().confirmedBy().stream())
                .filter(key -> key.thumbprint().equals(id))
                .map(VerificationKey::toJwk)
                .findFirst();
    Optional<String> key = listed.apply(decidedUnder);
    if (key.isEmpty()) {
      LedgerRow ratification = new PolicyVersionTable(transaction).ratificationBefore(report.seq());
      key = listed.apply(transaction.rulesOf(ratification.string("policy_version")));
    }
    return key.orElse(null);
  }
}
