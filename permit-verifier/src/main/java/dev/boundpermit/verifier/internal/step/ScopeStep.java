package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lifetime;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.SignedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Limit;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Step 6: the issuer may grant each entry. Step 2 showed only who signed the permit, not that the
 * signer was allowed to grant this.
 */
public final class ScopeStep {
  private ScopeStep() {}

  public static ScopedPermit check(
      SignedPermit permit, Lifetime lifetime, List<TypeStep.GrantEntry> entries)
      throws StepFailure {
    Map<String, List<Limit>> mayGrant = permit.issuer().mayGrant();
    Set<String> types = new LinkedHashSet<>();
    for (TypeStep.GrantEntry entry : entries) {
      List<Limit> limits = mayGrant.get(entry.type());
      if (limits == null) {
        throw StepFailure.refused(
            Step.SCOPE,
            Reason.ISSUER_OUT_OF_SCOPE,
            "the issuer may not grant this type",
            "one of " + JsonWriter.brief(mayGrant.keySet().stream().sorted().toList()),
            quote(entry.type()));
      }
      LimitCheck.ENTRY.require(limits, entry.members());
      types.add(entry.type());
    }
    return new ScopedPermit(permit, lifetime, Collections.unmodifiableSet(types));
  }
}
