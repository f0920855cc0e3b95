package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.Request;
import java.util.List;
import java.util.Optional;

/** The {@code OPTIONS} request with which a browser asks whether it may send another request. */
public final class CorsPreflight {
  private CorsPreflight() {}

  /** Returns the method that the browser asks about, if this is a preflight. */
  public static Optional<String> askedMethod(Request head) {
    List<String> asked = head.headers("Access-Control-Request-Method");
    boolean hasBody =
        !head.headers("Transfer-Encoding").isEmpty()
            || !head.headers("Content-Length").stream().allMatch("0"::equals);
    return head.method().equals("OPTIONS")
            && !head.headers("Origin").isEmpty()
            && asked.size() == 1
            && !hasBody
        ? Optional.of(asked.get(0))
        : Optional.empty();
  }
}
