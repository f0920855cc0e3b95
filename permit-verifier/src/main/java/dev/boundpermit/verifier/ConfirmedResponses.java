package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.verifier.store.Completion;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds the confirmation header to a response, and trims the copy that is stored for repeats. */
final class ConfirmedResponses {
  private ConfirmedResponses() {}

  static Response confirmed(Response response, @Nullable String confirmation) {
    Response plain = response.withoutHeader(ConfirmationFormat.FIELD);
    return confirmation == null ? plain : plain.withHeader(ConfirmationFormat.FIELD, confirmation);
  }

  /**
   * Returns the result as it is stored. The action has already run, so a response that is too large
   * is cut down and its outcome is still stored. Cookies are removed, because whoever captured the
   * request could repeat it and receive them.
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
