package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Everything that the steps ask of the outside: key sets, status lists and the user's hooks. A
 * replay supplies recorded answers through the same interfaces.
 */
public record Lookups(
    Signers signers,
    Keys keys,
    Map<String, Hook<ActionInput, Optional<Action>>> actionRules,
    Statuses statuses,
    Hook<MatchedCall, Optional<MandateAnswer>> mandates,
    List<CodeRule> rules) {

  /** Throws unless a key of this issuer signed the token. */
  public interface Signers {
    void require(PermitToken token, TrustedIssuer issuer, VerificationContext context)
        throws StepFailure;
  }

  /** Finds the presenter's key that has this thumbprint. */
  public interface Keys {
    VerificationKey find(PresentedPermit presented, String thumbprint) throws StepFailure;
  }

  /** Finds out whether a permit has been revoked. */
  public interface Statuses {
    StatusCheck.Status of(MatchedCall call) throws StepFailure;
  }

  /** A call into the user's code, which may throw anything. */
  public interface Hook<A, R> {
    R ask(A argument) throws Exception;
  }

  /** A rule of step 12 that the user wrote in Java. */
  public record CodeRule(RuleLabel label, Hook<MatchedCall, Boolean> policy) {}
}
