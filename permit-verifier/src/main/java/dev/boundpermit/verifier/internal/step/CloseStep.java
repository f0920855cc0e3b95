package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import java.util.regex.Pattern;

/** Step 9 of a close: the request asks for nothing, and a confirmation can cite the permit. */
public final class CloseStep {
  private static final Pattern DIGEST = Pattern.compile("sha-256=:[A-Za-z0-9+/]{43}=:");

  private CloseStep() {}

  public static void check(PresentedPermit presented) throws StepFailure {
    Request request = presented.request();
    if (request.bodyLength() > 0 || !request.query().isEmpty()) {
      throw StepFailure.refused(
          Step.ACTION, Reason.ACTION_MISMATCH, "a close has no body and no query");
    } else if (!(presented.permit().claims().get("action_digest") instanceof String digest
        && DIGEST.matcher(digest).matches())) {
      throw StepFailure.refused(
          Step.ACTION, Reason.ACTION_MISMATCH, "the permit's action_digest is no digest");
    }
  }
}
