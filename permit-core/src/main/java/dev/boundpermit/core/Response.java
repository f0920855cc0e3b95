package dev.boundpermit.core;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.sf.Syntax;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An HTTP response, to be sent or to be stored for a repeat. Immutable. */
public final class Response {
  private final int status;
  private final Map<String, List<String>> headers;
  private final byte[] body;

  private Response(int status, Map<String, List<String>> headers, byte[] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  /**
   * Returns a response with no fields and a copy of this body.
   *
   * @throws IllegalArgumentException unless the status is from 200 to 599
   */
  public static Response of(int status, byte[] body) {
    if (status < 200 || status > 599) {
      throw new IllegalArgumentException("a response's status is from 200 to 599, not " + status);
    }
    return new Response(status, Map.of(), body.clone());
  }

  /** Returns a response with this text as its {@code application/json} body. */
  public static Response json(int status, String json) {
    return of(status, json.getBytes(UTF_8)).withHeader("Content-Type", "application/json");
  }

  /**
   * Returns this response with one more header line.
   *
   * @throws IllegalArgumentException if HTTP cannot carry it, as with a line break in the value
   */
  public Response withHeader(String name, String value) {
    if (!Syntax.isHttpToken(name) || !Syntax.isFieldValue(value)) {
      throw new IllegalArgumentException(
          "the header " + quote(name) + " has a character that HTTP does not allow");
    }
    Map<String, List<String>> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.putAll(headers);
    more.merge(
        name,
        List.of(value),
        (earlier, added) -> Stream.concat(earlier.stream(), added.stream()).toList());
    return new Response(status, Collections.unmodifiableMap(more), body);
  }

  /** Returns this response without any line of this name, in any letter case. */
  public Response withoutHeader(String name) {
    if (!headers.containsKey(name)) {
      return this;
    }
    Map<String, List<String>> fewer = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    fewer.putAll(headers);
    fewer.remove(name);
    return new Response(status, Collections.unmodifiableMap(fewer), body);
  }

  /** Returns this response with a copy of another body. */
  public Response withBody(byte[] other) {
    return new Response(status, headers, other.clone());
  }

  /** Returns the body's length in bytes. */
  public int bodyLength() {
    return body.length;
  }

  /** Returns the status code. */
  public int status() {
    return status;
  }

  /** Returns each field's lines. Names are looked up in any letter case. */
  public Map<String, List<String>> headers() {
    return headers;
  }

  /** Returns a copy of the body. */
  public byte[] body() {
    return body.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Response that
        && status == that.status
        && headers.equals(that.headers)
        && Arrays.equals(body, that.body);
  }

  @Override
  public int hashCode() {
    return Objects.hash(status, Arrays.hashCode(body));
  }

  @Override
  public String toString() {
    return "Response[" + status + ", " + body.length + " bytes]";
  }

  /**
   * Returns this response with these fields too, as an HTTP client lists them. HTTP/2's {@code
   * :status} is left out.
   */
  public Response withHeaders(Map<String, List<String>> fields) {
    Response response = this;
    for (Map.Entry<String, List<String>> field : fields.entrySet()) {
      for (String line : field.getKey().startsWith(":") ? List.<String>of() : field.getValue()) {
        response = response.withHeader(field.getKey(), line);
      }
    }
    return response;
  }
}
