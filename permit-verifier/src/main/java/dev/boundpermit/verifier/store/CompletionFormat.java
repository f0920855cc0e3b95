package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stored result: a JSON object in ASCII, so that an operator can read it with the database's own
 * tools. A reader ignores members that it does not know.
 */
final class CompletionFormat {
  private static final BigInteger VERSION = BigInteger.ONE;

  private CompletionFormat() {}

  static byte[] write(Completion completion) {
    Response response = completion.response();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("version", VERSION);
    json.put("outcome", completion.outcome().code());
    completion.actionId().ifPresent(id -> json.put("action_id", id));
    json.put("status", response.status());
    json.put("headers", response.headers());
    json.put("body_base64", Base64.getEncoder().encodeToString(response.body()));
    json.put("body_omitted", completion.bodyOmitted());
    completion.confirmation().ifPresent(token -> json.put("confirmation", token));
    return JsonWriter.compact(json).getBytes(US_ASCII);
  }

  static Completion read(byte[] encoded) {
    try {
      Map<String, @Nullable Object> json = StrictJson.object(encoded, JsonLimits.DEFAULT);
      if (!VERSION.equals(json.get("version"))) {
        throw new ConsumeStoreException(
            "a stored result has format version "
                + JsonWriter.brief(json.get("version"))
                + ", and this release reads "
                + VERSION);
      }
      Outcome outcome =
          Arrays.stream(Outcome.values())
              .filter(known -> known.code().equals(json.get("outcome")))
              .findFirst()
              .orElseThrow(() -> new FormatException("its outcome is unknown"));
      return new Completion(
          outcome,
          outcome == Outcome.EFFECTED ? as(String.class, json.get("action_id")) : null,
          response(json),
          as(Boolean.class, json.get("body_omitted")),
          json.containsKey("confirmation") ? as(String.class, json.get("confirmation")) : null);
    } catch (IllegalArgumentException e) {
      throw new ConsumeStoreException("a stored result is damaged: " + e.getMessage(), e);
    }
  }

  private static Response response(Map<String, @Nullable Object> json) {
    Response response =
        Response.of(
            as(BigInteger.class, json.get("status")).intValue(),
            Base64.getDecoder().decode(as(String.class, json.get("body_base64"))));
    Map<?, ?> headers = as(Map.class, json.get("headers"));
    for (Map.Entry<?, ?> field : headers.entrySet()) {
      for (Object line : as(List.class, field.getValue())) {
        response = response.withHeader(as(String.class, field.getKey()), as(String.class, line));
      }
    }
    return response;
  }

  private static <T> T as(Class<T> type, @Nullable Object value) {
    if (value == null || !type.isInstance(value)) {
      throw new FormatException("a member is missing or of the wrong kind");
    }
    return type.cast(value);
  }
}
