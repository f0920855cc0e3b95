package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.tlog.MerkleProofs;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks one of onedoor's receipts. Its path covers only the row's hash, so nothing else in it is
 * read or shown.
 */
final class OnedoorReceipts {
  private static final String NAME = "row_hash";

  private OnedoorReceipts() {}

  static void check(Fields receipt, @Nullable String broughtRoot, Findings found) {
    if (!receipt.has("anchor") && !receipt.has("inclusion")) {
      found.add(
          NAME, Result.ABSENT, "The receipt has no proof, so its row is under no anchor yet.");
      return;
    }
    String root = receipt.object("anchor").string("root");
    Fields inclusion = receipt.object("inclusion");
    String hash = receipt.string(NAME);
    Optional<TreeHash> reached =
        MerkleProofs.rootOf(
            TreeHash.leaf(hash),
            number(inclusion, "index"),
            number(inclusion, "tree_size"),
            inclusion.strings("path").stream().map(TreeHash::fromHex).toList());
    if (!reached.equals(Optional.of(TreeHash.fromHex(root)))
        || !root.equals(Text.lowerAscii(root))) {
      found.fail(NAME, "The path does not lead from the row's hash to the receipt's root.");
    } else if (broughtRoot != null && !broughtRoot.equals(root)) {
      found.fail(
          NAME,
          "The receipt's root is not the one that you brought"
              + (broughtRoot.equalsIgnoreCase(root) ? "; onedoor writes it in lower case." : "."));
    } else {
      found.rowHash = hash;
      found.add(
          NAME,
          broughtRoot == null ? Result.SELF_CONSISTENT : Result.VERIFIED,
          "The row's hash is under "
              + (broughtRoot == null
                  ? "the receipt's own root, which a forger could have put there"
                  : "the root that you brought")
              + ". Nothing else in the receipt is proven.");
    }
  }

  /** onedoor also takes a number that is written as a string. */
  private static long number(Fields inclusion, String name) {
    return inclusion.members().get(name) instanceof String digits && digits.matches("[0-9]{1,18}")
        ? Long.parseLong(digits)
        : inclusion.count(name);
  }
}
