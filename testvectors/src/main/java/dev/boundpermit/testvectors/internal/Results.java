package dev.boundpermit.testvectors.internal;

import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationException;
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
        repeat -> {
          Map<String, Object> result = status(repeat.isClose() ? "closed" : "repeat");
          if (repeat.isClose()) {
            result.put("outcome", repeat.completion().outcome().code());
          }
          return result;
        },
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

  public static Map<String, Object> of(Confirmation confirmation) {
    Map<String, Object> result = status("confirmed");
    result.put("outcome", confirmation.outcome().code());
    result.put("no_effect", confirmation.showsNoEffect());
    return result;
  }

  public static Map<String, Object> of(ConfirmationException failure) {
    boolean unchecked = failure.fault() == ConfirmationException.Fault.RECIPIENT_KEYS;
    Map<String, Object> result = status(unchecked ? "could-not-check" : "rejected");
    result.put(unchecked ? "dependency" : "reason", failure.fault().code());
    return result;
  }

  private static Map<String, Object> status(String status) {
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("status", status);
    return result;
  }
}
