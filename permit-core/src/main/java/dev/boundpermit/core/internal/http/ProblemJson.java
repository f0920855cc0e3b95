package dev.boundpermit.core.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.LinkedHashMap;
import java.util.Map;

/** RFC 9457 responses. */
public final class ProblemJson {
  public static final String MEDIA_TYPE = "application/problem+json";

  private ProblemJson() {}

  public static Response of(int status, String title, Map<String, Object> members) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("title", title);
    body.put("status", status);
    body.putAll(members);
    return Response.of(status, JsonWriter.compact(body).getBytes(US_ASCII))
        .withHeader("Content-Type", MEDIA_TYPE);
  }
}
