package dev.boundpermit.decider.proof;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.ledger.SignerNames;
import dev.boundpermit.decider.internal.tlog.ConsistencyProof;
import dev.boundpermit.decider.internal.tlog.InclusionProof;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import java.util.List;

/** Checks anchors, and the paths that lead to them. */
record TreeChecks(Brought brought, Findings found) {
  private static final String ANCHOR = "anchor";

  void row(InclusionProof proof) {
    SignedRow row = proof.row() == null ? null : SignedRow.check(proof.row(), found).orElse(null);
    Result anchor = anchor(proof.anchor(), row == null ? List.of() : List.of(row));
    if (found.hasFailed()) {
      return;
    }
    String hash = row == null ? brought.rowHash() : row.hash();
    long seq = proof.index() + 1;
    if (hash == null) {
      found.add("row", Result.ABSENT, "The proof does not carry its row. Bring the row's hash.");
    } else if (brought.rowHash() != null && !brought.rowHash().equals(hash)) {
      found.fail("row", "The proof's row does not have the hash that you brought.");
    } else if ((row != null && row.row().seq() != seq) || !proof.holdsFor(hash)) {
      found.fail("row", "The path does not lead from row " + seq + " to the anchor's root.");
    } else {
      found.add(
          "row",
          anchor,
          "Row "
              + seq
              + " is under the proof's anchor."
              + (row == null ? "" : ' ' + row.whoSigned(brought.keys())));
      found.rowHash = hash;
      found.row = proof.row();
    }
  }

  void growth(ConsistencyProof proof) {
    SignedRoot old = brought.anchor();
    SignedRoot anchor = proof.anchor();
    found.anchor = anchor;
    if (!signatures(anchor, "The new anchor") || (old != null && !signatures(old, "Your anchor"))) {
      return;
    } else if (old == null) {
      found.add(
          "consistency",
          Result.ABSENT,
          "Nothing was compared. Bring the old anchor, of " + proof.oldSize() + " rows.");
    } else if (!old.origin().equals(anchor.origin()) || old.size() != proof.oldSize()) {
      found.fail(
          "consistency",
          "The proof starts from "
              + describe(anchor.origin(), proof.oldSize())
              + ", and your anchor is of "
              + describe(old.origin(), old.size())
              + '.');
    } else if (!proof.holdsFor(old.root())) {
      found.fail("consistency", "The new anchor does not cover the rows of your anchor.");
    } else {
      found.add(
          "consistency",
          Result.VERIFIED,
          "The new anchor, of "
              + describe(anchor.origin(), anchor.size())
              + ", begins with the same "
              + old.size()
              + " hashes as your anchor. That the database still has those rows is not shown. "
              + (brought.keys().isEmpty()
                  ? "With no key, who signed it is not checked."
                  : "Both are signed by a trusted key."));
    }
  }

  /** Checks the anchor under which these rows are proven, and returns how far it can be trusted. */
  Result anchor(SignedRoot anchor, List<SignedRow> rows) {
    found.anchor = anchor;
    SignedRoot kept = brought.anchor();
    if (!signatures(anchor, "The anchor")) {
      return Result.FAILED;
    } else if (rows.stream()
        .flatMap(row -> row.row().optional("signer").stream())
        .distinct()
        .map(SignerNames::key)
        .anyMatch(anchor::isForgedFor)) {
      found.fail(ANCHOR, "The anchor names the key of its row, and that key did not sign it.");
      return Result.FAILED;
    } else if (kept != null && !kept.isOfSameTreeAs(anchor)) {
      return otherAnchor(anchor, kept, rows);
    }
    boolean isBrought = kept != null || !brought.keys().isEmpty();
    Result result = isBrought ? Result.VERIFIED : Result.SELF_CONSISTENT;
    found.add(
        ANCHOR,
        result,
        "The anchor of "
            + describe(anchor.origin(), anchor.size())
            + (kept == null ? "" : " is the trusted one")
            + (kept == null || brought.keys().isEmpty() ? "" : ", and")
            + brought.keys().stream()
                .filter(anchor::isSignedBy)
                .findFirst()
                .map(key -> " is signed by the trusted key " + key.thumbprint())
                .orElse("")
            + (isBrought
                ? "."
                : " comes from the file itself, where a forger could have put it. Bring the decider's public key, or an anchor that you have kept."));
    return result;
  }

  /** Does the same for evidence that has no anchor. */
  Result noAnchor(List<SignedRow> rows) {
    SignedRoot kept = brought.anchor();
    if (kept != null && covers(kept, rows)) {
      found.fail(ANCHOR, "The evidence has no anchor. Ask for evidence under your anchor.");
      return Result.FAILED;
    }
    found.add(ANCHOR, Result.ABSENT, "The evidence has no anchor.");
    return Result.ABSENT;
  }

  private static boolean covers(SignedRoot anchor, List<SignedRow> rows) {
    return rows.stream().allMatch(row -> row.row().seq() <= anchor.size());
  }

  private Result otherAnchor(SignedRoot anchor, SignedRoot kept, List<SignedRow> rows) {
    if (kept.origin().equals(anchor.origin())
        && kept.size() < anchor.size()
        && !covers(kept, rows)) {
      found.add(
          ANCHOR,
          Result.ABSENT,
          "Your anchor has "
              + kept.size()
              + " rows, and the proof is about a newer row, so the two anchors were not compared.");
      return Result.ABSENT;
    }
    found.fail(
        ANCHOR,
        kept.origin().equals(anchor.origin()) && kept.size() == anchor.size()
            ? "The proof's anchor has the size of yours, and another root: one of the two ledgers was rewritten."
            : "The proof is under an anchor of "
                + describe(anchor.origin(), anchor.size())
                + ", and yours is of "
                + describe(kept.origin(), kept.size())
                + ". Ask for a proof under your anchor, or check a consistency proof between the two and then bring the other.");
    return Result.FAILED;
  }

  /** With keys, one of them must have signed, and no line may be forged for any. */
  private boolean signatures(SignedRoot anchor, String subject) {
    List<VerificationKey> keys = brought.keys();
    if (keys.stream().anyMatch(anchor::isForgedFor)) {
      found.fail(ANCHOR, subject + " was altered, or its signature is forged.");
      return false;
    } else if (!keys.isEmpty() && keys.stream().noneMatch(anchor::isSignedBy)) {
      found.fail(
          ANCHOR,
          subject
              + " is not signed by any key that you brought. Either the decider has another key now, or it is forged.");
      return false;
    }
    return true;
  }

  private static String describe(String origin, long size) {
    return size + (size == 1 ? " row of " : " rows of ") + quote(origin);
  }
}
