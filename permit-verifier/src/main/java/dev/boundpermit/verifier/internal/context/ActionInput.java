package dev.boundpermit.verifier.internal.context;

import dev.boundpermit.core.Request;
import java.util.List;
import java.util.Map;

/** The decoded parameters and the inflated body, from which step 9 derives a request's action. */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record ActionInput(
    PresentedPermit presented,
    Map<String, String> parameters,
    Map<String, List<String>> lists,
    byte[] body) {
  public ScopedPermit permit() {
    return presented.permit();
  }

  public Request request() {
    return presented.request();
  }

  public VerificationContext context() {
    return presented.context();
  }
}
