package dev.boundpermit.testvectors.internal;

import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Verdict;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Map;

/** Verdicts in the shape of a case's {@code expect}. */
public final class Results {
  private Results() {}

  public static Map<String, Object> of(Verdict verdict) {
    return verdict.fold(
        verified -> status("verified"),
        repeat -> status("repeat"),
        refused -> {
          Map<String, Object> result = status("refused");
          result.put("step", BigInteger.valueOf(refused.step().number()));
          result.put("reason", refused.reason().code());
          if (refused.reason() == Reason.IDEMPOTENCY_CONFLICT) {
            result.put("retryable", refused.retryable());
          }
          return result;
        },
        unchecked -> {
          Map<String, Object> result = status("could-not-check");
          result.put("dependency", unchecked.dependency().code());
          return result;
        });
  }

  private static Map<String, Object> status(String status) {
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("status", status);
    return result;
  }
}
