package dev.boundpermit.verifier.internal.derivation;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.internal.action.FormFields;
import dev.boundpermit.verifier.internal.action.MethodOverride;
import dev.boundpermit.verifier.internal.action.Multipart;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A body that enters the action by its hash, as a type with {@code body: bytes} has it. */
final class BytesBody {
  private BytesBody() {}

  /**
   * Many frameworks merge a body's fields with the path's and the query's. So no field may have
   * such a name, or a limit would check one value while the application acts on another.
   */
  static void check(RequestParts parts) {
    if (isAbsent(parts.request())) {
      return;
    }
    String contentType = ContentFields.typeOfBytes(parts.request());
    if (Text.lowerAscii(contentType).contains("json")) {
      MethodOverride.refuseInJson(parts.body());
    }
    if (Multipart.isMultipart(contentType)) {
      Consumer<String> refuseTwin = FormFields.refusingTwinsOf(parts.namesOutsideBody());
      Multipart.parts(contentType, parts.body()).stream()
          .flatMap(part -> part.possibleNames().stream())
          .distinct()
          .forEach(name -> requireFree(name, refuseTwin));
    }
  }

  private static void requireFree(String name, Consumer<String> refuseTwin) {
    MethodOverride.refuseParameter(name);
    try {
      refuseTwin.accept(name);
    } catch (FormatException e) {
      throw e.at("a part of the multipart body");
    }
  }

  /** Returns the value of the member {@code body}. The hash is the one that step 7 computed. */
  static Optional<Map<String, @Nullable Object>> member(RequestParts parts) {
    if (isAbsent(parts.request())) {
      return Optional.empty();
    }
    JsonObject.Builder member = new JsonObject.Builder();
    member.add("content_type", ContentFields.typeOfBytes(parts.request()));
    member.add(
        "sha256", HexFormat.of().formatHex(Base64.getDecoder().decode(parts.content().digest())));
    member.add("size", BigInteger.valueOf(parts.body().length));
    return Optional.of(member.build());
  }

  /** An empty file has a type, and so differs from no body at all. */
  private static boolean isAbsent(Request request) {
    return request.bodyLength() == 0
        && request.headers("Content-Type").isEmpty()
        && request.headers("Content-Encoding").isEmpty();
  }
}
