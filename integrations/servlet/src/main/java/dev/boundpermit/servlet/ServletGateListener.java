package dev.boundpermit.servlet;

import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;

/** Tells a {@link PermitListener} what the gate did, with the servlet request. */
record ServletGateListener(PermitListener listener) implements GateListener {
  @Override
  public void onCheck(IncomingRequest request, CheckResult result) {
    if (request instanceof IncomingServletRequest incoming) {
      listener.onRuling(incoming.servletRequest(), new Ruling(result));
    }
  }

  @Override
  public void onConclusion(Verified verified, Conclusion conclusion) {
    listener.onConclusion(verified, conclusion);
  }
}
