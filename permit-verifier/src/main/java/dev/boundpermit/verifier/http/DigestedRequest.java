package dev.boundpermit.verifier.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.verifier.internal.action.ContentFields;
import dev.boundpermit.verifier.trust.ActionType;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A verified request as its action was derived from it. The application must see this, whatever
 * earlier filters have made of the request. Immutable.
 */
public final class DigestedRequest {
  private static final String CONTENT_TYPE = "Content-Type";

  private final String query;
  private final byte[] body;
  private final Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  DigestedRequest(Request signed, byte[] sent, ActionType type) {
    query = signed.query();
    // The verifier has held it to the limit.
    body = ContentFields.decoded(signed, sent, Integer.MAX_VALUE);
    if (Binding.field(signed, "Content-Encoding").equalsIgnoreCase("gzip")) {
      Stream.of("Content-Encoding", "Content-Length", Binding.CONTENT_DIGEST)
          .forEach(name -> fields.put(name, List.of()));
    }
    // It was digested as JSON. With no type, some frameworks would refuse it and others read a
    // form.
    boolean isUntyped = body.length > 0 && signed.headers(CONTENT_TYPE).isEmpty();
    fields.put(
        CONTENT_TYPE, isUntyped ? List.of("application/json") : signed.headers(CONTENT_TYPE));
    type.headers().forEach(name -> fields.put(name, signed.headers(name)));
  }

  /** Returns the body, inflated if it was sent as gzip. */
  public InputStream body() {
    return new ByteArrayInputStream(body);
  }

  /** Returns the length of that body. */
  public int bodyLength() {
    return body.length;
  }

  /** Returns the raw query without its question mark; empty if there is none. */
  public String query() {
    return query;
  }

  /** Returns the decoded values of each parameter of the query, in the order sent. */
  public Map<String, List<String>> queryParameters() {
    return parameters(query);
  }

  /**
   * Returns the header fields that must replace the request's own, by names in any letter case. One
   * with no lines must be removed.
   */
  public Map<String, List<String>> replacedHeaders() {
    return Collections.unmodifiableMap(fields);
  }

  /** Makes those replacements in a map of header fields. */
  public void replaceHeadersIn(Map<String, List<String>> headers) {
    List.copyOf(headers.keySet()).stream().filter(fields::containsKey).forEach(headers::remove);
    fields.forEach(
        (name, lines) -> {
          if (!lines.isEmpty()) {
            headers.put(name, new ArrayList<>(lines));
          }
        });
  }

  static Map<String, List<String>> parameters(String query) {
    Map<String, List<String>> parameters = new LinkedHashMap<>();
    for (Map.Entry<String, String> pair : PercentDecoding.lenientPairs(query, UTF_8)) {
      parameters.computeIfAbsent(pair.getKey(), name -> new ArrayList<>()).add(pair.getValue());
    }
    return parameters;
  }
}
