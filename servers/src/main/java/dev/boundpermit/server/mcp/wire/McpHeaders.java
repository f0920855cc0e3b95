package dev.boundpermit.server.mcp.wire;

import static dev.boundpermit.server.mcp.wire.RpcException.HEADER_MISMATCH;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonNumbers;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP headers that repeat parts of a request's body. The client's are checked and dropped, and
 * the server gets ones that are made from the body.
 */
public final class McpHeaders {
  public static final String SESSION = "Mcp-Session-Id";
  public static final String VERSION = "MCP-Protocol-Version";
  public static final String EVENT_STREAM = "text/event-stream";
  public static final String JSON = "application/json";

  private static final String METHOD = "Mcp-Method";
  private static final String NAME = "Mcp-Name";
  private static final Map<String, String> NAMED_BY =
      Map.of(
          "tools/call", "name",
          "prompts/get", "name",
          "resources/read", "uri",
          "tasks/get", "taskId",
          "tasks/update", "taskId",
          "tasks/cancel", "taskId");
  private static final Pattern ENCODED = Pattern.compile("=\\?base64\\?(.*)\\?=");
  private static final Pattern PLAIN = Pattern.compile("[ -~]*");
  private static final Pattern TOKEN = Pattern.compile("[!#$%&'*+.^_`|~\\w-]+");

  private McpHeaders() {}

  /** Returns the version, the method and the name of a stateless request, as headers. */
  public static Map<String, String> of(Message request) {
    Map<String, String> headers = new LinkedHashMap<>();
    described(request).forEach((name, value) -> headers.put(name, encode(value)));
    return headers;
  }

  /** Returns the headers for the arguments that a tool's schema marks with {@code x-mcp-header}. */
  public static Map<String, String> ofArguments(@Nullable Object schema, Object arguments) {
    Map<String, String> headers = new LinkedHashMap<>();
    eachMarked(
        schema,
        arguments,
        (name, value) -> {
          if (isScalar(value)) {
            headers.put(name, encode(String.valueOf(value)));
          }
        });
    return headers;
  }

  /** Refuses a message whose headers say something else than its body. */
  public static void check(Message message, HttpFields sent) {
    Map<String, String> described = described(message);
    boolean mustBeThere = message.isStateless() && message.isRequest();
    for (String name : mustBeThere ? List.of(VERSION, METHOD, NAME) : List.of(METHOD, NAME)) {
      if (mustBeThere || sent.contains(name)) {
        requireMatch(name, described.get(name), sent);
      }
    }
  }

  /** Refuses a call whose {@code Mcp-Param} headers say something else than its arguments. */
  public static void checkArguments(@Nullable Object schema, Object arguments, HttpFields sent) {
    eachMarked(
        schema,
        arguments,
        (name, value) -> requireMatch(name, isScalar(value) ? value : null, sent));
  }

  private static Map<String, String> described(Message message) {
    Map<String, String> headers = new LinkedHashMap<>();
    if (message.meta().get(Message.VERSION) instanceof String version) {
      headers.put(VERSION, version);
    }
    headers.put(METHOD, message.method());
    String member = NAMED_BY.get(message.method());
    if (member != null && message.params().get(member) instanceof String name) {
      headers.put(NAME, name);
    }
    return headers;
  }

  private static void eachMarked(
      @Nullable Object schema,
      @Nullable Object value,
      BiConsumer<String, @Nullable Object> visitor) {
    Json.object(schema, "properties")
        .forEach(
            (property, inner) -> {
              if (Json.at(inner, "x-mcp-header") instanceof String name
                  && TOKEN.matcher(name).matches()) {
                visitor.accept("Mcp-Param-" + name, Json.at(value, property));
              }
              eachMarked(inner, Json.at(value, property), visitor);
            });
  }

  private static void requireMatch(String name, @Nullable Object value, HttpFields sent) {
    List<String> given = sent.getValuesList(name);
    if (value == null ? !given.isEmpty() : given.size() != 1 || !matches(given.get(0), value)) {
      throw new RpcException(HEADER_MISMATCH, "the header " + name + " does not match the body");
    }
  }

  private static boolean matches(String header, Object value) {
    if (value instanceof Number) {
      return JsonNumbers.amount(header, JsonLimits.DEFAULT.numberSize())
          .filter(number -> number.compareTo(new BigDecimal(value.toString())) == 0)
          .isPresent();
    }
    return header.equals(
        ENCODED.matcher(header).matches() ? base64(value.toString()) : value.toString());
  }

  private static boolean isScalar(@Nullable Object value) {
    return value instanceof String || value instanceof Number || value instanceof Boolean;
  }

  private static String encode(String value) {
    boolean isPlain =
        PLAIN.matcher(value).matches()
            && value.equals(value.strip())
            && !ENCODED.matcher(value).matches();
    return isPlain ? value : base64(value);
  }

  private static String base64(String value) {
    return "=?base64?" + Base64.getEncoder().encodeToString(value.getBytes(UTF_8)) + "?=";
  }
}
