package dev.boundpermit.decider.proof;

import dev.boundpermit.decider.internal.anchor.EvidenceFile;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.tlog.InclusionProof;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import dev.boundpermit.issuer.Confirmation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks each row of a decision's evidence, and then the links between them. */
record EvidenceChecks(Brought brought, Findings found, EvidenceFile file) {
  void run() {
    List<SignedRow> signed =
        file.rows().stream()
            .flatMap(entry -> SignedRow.check(entry.line(), found).stream())
            .toList();
    if (found.hasFailed()) {
      return;
    }
    TreeChecks tree = new TreeChecks(brought, found);
    Result anchor =
        file.anchor() == null ? tree.noAnchor(signed) : tree.anchor(file.anchor(), signed);
    for (int i = 0; i < signed.size() && anchor != Result.FAILED; i++) {
      row(signed.get(i), file.rows().get(i).path(), anchor);
    }
    if (found.hasFailed()) {
      return;
    }
    // A link is as strong as the rows that it joins.
    Result ofRows = found.weakest();
    DecisionRows rows =
        DecisionRows.of(file.decision(), signed.stream().map(SignedRow::row).toList());
    Rules rule = new RuleCheck(found, ofRows, rows).proven(file.rule(), file.policies());
    new ApprovalCheck(found, ofRows, rows).run(rule);
    Confirmation confirmation =
        new ConfirmationCheck(found, ofRows, rows)
            .run(rule, file.recipientKey(), brought.recipients());
    found.story = new StoryWriter(rows, rule, confirmation).write();
  }

  /**
   * An anchor covers whatever the database held, so it does not show who wrote a row. Whoever
   * brings keys asks for that too.
   */
  private void row(SignedRow signed, @Nullable List<TreeHash> path, Result ofAnchor) {
    long seq = signed.row().seq();
    SignedRoot anchor = file.anchor();
    boolean isCovered = anchor != null && seq <= anchor.size();
    if (isCovered != (path != null)
        || (anchor != null
            && path != null
            && !new InclusionProof(null, seq - 1, path, anchor).holdsFor(signed.hash()))) {
      found.fail("row", "No path leads from row " + seq + " to the anchor's root.");
      return;
    }
    boolean isTrusted = brought.keys().isEmpty() || signed.isSignedByOneOf(brought.keys());
    found.add(
        "row",
        Findings.weaker(
            isCovered ? ofAnchor : Result.ABSENT,
            isTrusted ? Result.VERIFIED : Result.SELF_CONSISTENT),
        "Row "
            + seq
            + ", "
            + noun(signed.row())
            + (isCovered ? ", is under the evidence's anchor. " : ", is under no anchor yet. ")
            + signed.whoSigned(brought.keys()));
    if (!isTrusted && signed.signer() != null) {
      found.add(
          "signer",
          Result.SELF_CONSISTENT,
          "Row "
              + seq
              + " is signed by a key that is not a trusted one, which a forger could have used.");
    }
  }

  private String noun(LedgerRow row) {
    if (row.isDecision()) {
      return row.seq() == file.decision() ? "the decision" : "the proposal";
    } else if (row.is(LedgerRow.Kind.APPROVAL)) {
      return "an answer to the proposal";
    } else if (row.is(LedgerRow.Kind.EXEC_RESULT)) {
      return "the report";
    }
    return row.is(LedgerRow.Kind.RATIFICATION) ? "the ratification" : "the release of the money";
  }
}
