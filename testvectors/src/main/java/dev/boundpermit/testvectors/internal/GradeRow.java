package dev.boundpermit.testvectors.internal;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Step;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A row of the table of grades: the step at which a case first expects something other than
 * verified.
 */
record GradeRow(int order, String name) {
  static final GradeRow VERIFIED = new GradeRow(14, "verified");
  static final GradeRow CONFIRMATION = new GradeRow(15, "confirmation");

  private static final Map<String, Step> DEPENDENCIES =
      Map.of(
          "issuer-keys",
          Step.ISSUER,
          "presenter-key-directory",
          Step.SIGNATURE,
          "status",
          Step.CURRENTNESS,
          "mandate",
          Step.MANDATE,
          "local-policy",
          Step.POLICY,
          "consume-store",
          Step.CONSUME);

  static GradeRow of(List<CaseObject> exchanges) {
    for (CaseObject exchange : exchanges) {
      if (exchange.values().get("expect") instanceof Map<?, ?> expect) {
        for (Step step : Step.values()) {
          if (BigInteger.valueOf(step.number()).equals(expect.get("step"))
              || step == DEPENDENCIES.get(String.valueOf(expect.get("dependency")))
              || (step == Step.CONSUME
                  && Set.of("repeat", "closed").contains(String.valueOf(expect.get("status"))))) {
            return new GradeRow(step.number(), step.number() + " " + Text.lowerAscii(step.name()));
          }
        }
      }
    }
    return VERIFIED;
  }
}
