package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.SignedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Step 5: the permit grants something, and only types that are known here. */
public final class TypeStep {
  /** One entry of {@code authorization_details}. */
  public record GrantEntry(String type, Map<?, ?> members) {}

  private final Set<String> known;

  public TypeStep(Trust trust) {
    known = trust.actionTypes().keySet();
  }

  public List<GrantEntry> check(SignedPermit permit) throws StepFailure {
    Object details = permit.claim("authorization_details");
    if (!(details instanceof List<?> list) || list.isEmpty()) {
      throw unknown(
          "the permit's authorization_details grants nothing", "a non-empty array", details);
    }
    List<GrantEntry> entries = new ArrayList<>();
    for (Object entry : list) {
      if (!(entry instanceof Map<?, ?> members)) {
        throw unknown("an entry of authorization_details is malformed", "an object", entry);
      }
      if (!(members.get("type") instanceof String type && known.contains(type))) {
        throw unknown(
            "the permit grants a type that is unknown here",
            "one of " + JsonWriter.brief(List.copyOf(known)),
            members.get("type"));
      }
      entries.add(new GrantEntry(type, members));
    }
    return entries;
  }

  private static StepFailure unknown(String detail, String expected, @Nullable Object found) {
    return StepFailure.refused(
        Step.TYPE, Reason.UNKNOWN_AUTHORIZATION_TYPE, detail, expected, JsonWriter.brief(found));
  }
}
