package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.verifier.store.Completion;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that the verifier adds to a response, and those that it never stores. */
final class ConfirmedResponses {
  private static final String BODY_OMITTED = "AADP-Body-Omitted";

  private ConfirmedResponses() {}

  static Response confirmed(Response response, @Nullable String confirmation) {
    Response plain = response.withoutHeader(ConfirmationFormat.FIELD);
    return confirmation == null ? plain : plain.withHeader(ConfirmationFormat.FIELD, confirmation);
  }

  static Response repeating(Completion stored) {
    Response response = confirmed(stored.response(), stored.confirmation().orElse(null));
    return stored.bodyOmitted() ? response.withHeader(BODY_OMITTED, "?1") : response;
  }

  /**
   * The action has run by now, so a large response must not keep its outcome from being stored. A
   * cookie is for the first caller alone: a repeat may come from whoever captured the request.
   */
  static Completion toStore(Completion whole, int maxBytes) {
    Completion stored = whole.withResponse(whole.response().withoutHeader("Set-Cookie"));
    if (sizeOf(stored.response()) <= maxBytes) {
      return stored;
    }
    stored = stored.withoutBody();
    return sizeOf(stored.response()) <= maxBytes
        ? stored
        : stored.withResponse(Response.of(stored.response().status(), new byte[0]));
  }

  private static long sizeOf(Response response) {
    long size = response.bodyLength();
    for (Map.Entry<String, List<String>> field : response.headers().entrySet()) {
      for (String line : field.getValue()) {
        size += field.getKey().length() + line.length();
      }
    }
    return size;
  }
}
