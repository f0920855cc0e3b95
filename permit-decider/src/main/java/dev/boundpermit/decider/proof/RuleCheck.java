package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.CallerText;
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
    if (excerpt == null && CallerText.isCut(rows.decision(), "action_type")) {
      return notProven("The decision's row has only the start of its action type.");
    } else if (excerpt == null && digest.isEmpty()) {
      if (ofVersion == null) {
        return notProven(
            "The decision's row is from before rows had their rule's digest. Only evidence with the whole policies can prove its rule.");
      }
      found.add("rule", ofRows, "The rule is read from the version that the decision names.");
      return ofVersion;
    } else if (excerpt == null && rows.decision().reason() == Reason.CALLER_NOT_ALLOWED) {
      return notProven("The agent is not among the rule's callers, so it is not shown the rule.");
    }
    Rules rule = excerpt == null || digest.isEmpty() ? null : withVersion(excerpt, digest.get());
    if (rule == null || (ofVersion != null && !ofVersion.version().equals(rule.version()))) {
      found.fail("rule", "The rule is missing, or is not the one whose digest the decision has.");
      return null;
    }
    found.add("rule", ofRows, "The decision's row has the digest of this rule and its effects.");
    return rule;
  }

  private @Nullable Rules notProven(String why) {
    found.add("rule", Result.NOT_PROVEN, why);
    return null;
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

  /** Returns null unless the snapshot has this digest. */
  private static @Nullable Rules withVersion(String snapshot, String version) {
    return HexFormat.of().formatHex(Digests.sha256(snapshot.getBytes(UTF_8))).equals(version)
        ? PolicyReader.readSnapshot(snapshot)
            .orElseThrow(() -> new FormatException("its rules are of a later release"))
        : null;
  }
}
