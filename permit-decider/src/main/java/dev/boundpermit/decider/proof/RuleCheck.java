package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.PolicyReader;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that the rule in the evidence is the one under which the decision was made. */
record RuleCheck(Findings found, Result ofRows, DecisionRows rows) {
  /** Returns the rule with its effects, or null if it is not proven. */
  @Nullable Rules proven(@Nullable String excerpt, @Nullable String snapshot) {
    Optional<String> digest = rows.decision().optional(Rules.RULE_DIGEST);
    Rules ofVersion = version(snapshot);
    if (digest.isEmpty() && excerpt == null) {
      found.add(
          "rule",
          ofVersion == null ? Result.NOT_PROVEN : ofRows,
          ofVersion == null
              ? "The decision's row is from before rows had their rule's digest. Only evidence with the whole policies can prove its rule."
              : "The rule is read from the version that the decision names.");
      return ofVersion;
    }
    Rules rule = excerpt == null || digest.isEmpty() ? null : withVersion(excerpt, digest.get());
    if (rule == null || (ofVersion != null && !ofVersion.version().equals(rule.version()))) {
      found.fail("rule", "The rule is missing, or is not the one whose digest the decision has.");
      return null;
    }
    found.add("rule", ofRows, "The decision's row has the digest of this rule and its effects.");
    return rule;
  }

  private @Nullable Rules version(@Nullable String snapshot) {
    LedgerRow ratification = rows.ratification();
    if (snapshot == null && ratification == null) {
      return null;
    }
    String version = rows.decision().string("policy_version");
    Rules all = snapshot == null ? null : withVersion(snapshot, version);
    if (all == null
        || ratification == null
        || !ratification.string("policy_version").equals(version)) {
      found.fail(
          "version",
          "The policies or their ratification are missing, or are not of the decision's version.");
      return null;
    }
    found.add(
        "version",
        ofRows,
        "The policies have the digest that the decision names, and row "
            + ratification.seq()
            + " put them in force before it.");
    return all.excerpt(rows.actionType());
  }

  /** The digest is compared first, so that no text of a forger's is parsed. */
  private static @Nullable Rules withVersion(String snapshot, String version) {
    return HexFormat.of().formatHex(Digests.sha256(snapshot.getBytes(UTF_8))).equals(version)
        ? PolicyReader.readSnapshot(snapshot)
            .orElseThrow(() -> new FormatException("its rules are of a later release"))
        : null;
  }
}
