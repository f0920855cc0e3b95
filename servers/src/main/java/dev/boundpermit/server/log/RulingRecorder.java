package dev.boundpermit.server.log;

import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;

/** Copies the gate's ruling on a request into its log entry. */
public final class RulingRecorder implements GateListener {
  @Override
  public void onCheck(IncomingRequest request, CheckResult ruling) {
    RequestLogEntry entry = ((LoggedRequest) request).log().outcome(ruling.outcome());
    ruling.reason().ifPresent(entry::reason);
    ruling.step().ifPresent(step -> entry.detail("step", step.number()));
    // The names in a refused permit may be anyone's claim, so they are not logged as the caller.
    Verdict verdict = ruling.verdict().orElse(null);
    if (verdict instanceof Verified verified) {
      name(verified.permit(), entry);
      entry
          .detail("action_type", verified.actionType())
          .effect(() -> verified.conclusion().map(conclusion -> conclusion.outcome().code()));
    } else if (verdict instanceof Repeat repeat) {
      name(repeat.permit(), entry);
    }
  }

  private static void name(Permit permit, RequestLogEntry entry) {
    entry
        .caller(permit.subject())
        .detail("issuer", permit.issuer())
        .detail("permit_id", permit.id());
  }
}
