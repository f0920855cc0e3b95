package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.trust.Limit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Step 6: the issuer may grant each entry. A signature shows who spoke, not that it had the right.
 */
final class ScopeStep {
  private ScopeStep() {}

  static Permit check(SignedPermit permit, Lifetime lifetime, List<TypeStep.Entry> entries)
      throws Stop {
    Map<String, List<Limit>> mayGrant = permit.issuer().mayGrant();
    Set<String> types = new LinkedHashSet<>();
    for (TypeStep.Entry entry : entries) {
      List<Limit> limits = mayGrant.get(entry.type());
      if (limits == null) {
        throw Stop.refused(
            Step.SCOPE,
            Reason.ISSUER_OUT_OF_SCOPE,
            "the issuer may not grant this type",
            "one of " + JsonWriter.brief(mayGrant.keySet().stream().sorted().toList()),
            quote(entry.type()));
      }
      LimitCheck.ENTRY.require(limits, entry.members());
      types.add(entry.type());
    }
    return new Permit(permit, lifetime, types);
  }
}
