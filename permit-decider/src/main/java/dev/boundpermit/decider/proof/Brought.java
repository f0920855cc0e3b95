package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the checker has from elsewhere than the proof.
 *
 * @param root one of onedoor's roots
 */
record Brought(
    List<VerificationKey> keys,
    @Nullable SignedRoot anchor,
    List<VerificationKey> recipients,
    @Nullable String rowHash,
    @Nullable String root) {

  /** Whoever brings something takes the result to have been checked against it. */
  void requireAllUsedBy(ProofReport.Kind kind) {
    if (kind == ProofReport.Kind.UNREADABLE) {
      return;
    } else if (kind == ProofReport.Kind.ONEDOOR_RECEIPT && (anchor != null || !keys.isEmpty())) {
      throw new FormatException(
          "onedoor signs no anchor, so its receipt is checked against a root, and no key or anchor");
    } else if (root != null && kind != ProofReport.Kind.ONEDOOR_RECEIPT) {
      throw new FormatException("a root is only for onedoor's receipts; bring a key or an anchor");
    } else if (rowHash != null && kind != ProofReport.Kind.ROW) {
      throw new FormatException("a row's hash is only for the proof of a row");
    } else if (!recipients.isEmpty() && kind != ProofReport.Kind.EVIDENCE) {
      throw new FormatException("a recipient's key is only for the evidence of a decision");
    }
  }
}
