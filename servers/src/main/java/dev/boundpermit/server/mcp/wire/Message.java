package dev.boundpermit.server.mcp.wire;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_REQUEST;
import static dev.boundpermit.server.mcp.wire.RpcException.PARSE_ERROR;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonObject;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One JSON-RPC message, which is exactly one of a request, a notification and a response. */
public final class Message {
  /** Each request of the protocol of 2026-07-28 has this key in its {@code _meta}. */
  public static final String VERSION = "io.modelcontextprotocol/protocolVersion";

  public static final String CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
  public static final String CLIENT_INFO = "io.modelcontextprotocol/clientInfo";
  public static final String SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";

  private static final int LONGEST_ID = 500;
  private static final Set<String> OF_A_REQUEST = Set.of("jsonrpc", "id", "method", "params");
  private static final Set<String> OF_A_RESULT = Set.of("jsonrpc", "id", "result");
  private static final Set<String> OF_AN_ERROR = Set.of("jsonrpc", "id", "error");

  private final Map<String, @Nullable Object> members;

  private Message(Map<String, @Nullable Object> members) {
    this.members = members;
  }

  /** Reads a message, or throws {@link RpcException}. */
  public static Message parse(byte[] utf8) {
    Object value;
    try {
      value = StrictJson.value(utf8, JsonLimits.HIGHEST);
    } catch (FormatException e) {
      throw new RpcException(PARSE_ERROR, Objects.toString(e.getMessage()));
    }
    Map<String, @Nullable Object> members = StrictJson.asObject(value);
    if (members == null) {
      throw invalid(
          value instanceof List
              ? "a batch is not accepted; send each message by itself"
              : "a message must be a JSON object");
    }
    Message message = new Message(members);
    message.check();
    return message;
  }

  public static Message request(Object id, String method, Map<String, @Nullable Object> params) {
    return new Message(members("jsonrpc", "2.0", "id", id, "method", method, "params", params));
  }

  public static Message notification(String method, Map<String, @Nullable Object> params) {
    return new Message(members("jsonrpc", "2.0", "method", method, "params", params));
  }

  public static Message result(@Nullable Object id, Map<String, @Nullable Object> result) {
    return new Message(members("jsonrpc", "2.0", "id", id, "result", result));
  }

  public static Message error(@Nullable Object id, int code, String text) {
    return new Message(
        members("jsonrpc", "2.0", "id", id, "error", members("code", code, "message", text)));
  }

  public static boolean isId(@Nullable Object id) {
    return id instanceof BigInteger || (id instanceof String text && text.length() <= LONGEST_ID);
  }

  public @Nullable Object id() {
    return members.get("id");
  }

  /** Returns the method, which is empty for a response. */
  public String method() {
    return members.get("method") instanceof String method ? method : "";
  }

  public boolean isResponse() {
    return !members.containsKey("method");
  }

  public boolean isRequest() {
    return !isResponse() && id() != null;
  }

  public boolean isError() {
    return members.containsKey("error");
  }

  /** Tells whether a request is of the protocol of 2026-07-28 or later, which has no sessions. */
  public boolean isStateless() {
    return meta().containsKey(VERSION) && !method().equals("initialize");
  }

  public Map<String, @Nullable Object> params() {
    return Json.object(members, "params");
  }

  public Map<String, @Nullable Object> meta() {
    return Json.object(members, "params", "_meta");
  }

  public Map<String, @Nullable Object> result() {
    return Json.object(members, "result");
  }

  public int errorCode() {
    return Json.at(members, "error", "code") instanceof Number code ? code.intValue() : 0;
  }

  /** Returns an error's message, safe to show. */
  public String errorText() {
    return Text.quote(String.valueOf(Json.at(members, "error", "message")));
  }

  /**
   * Makes the parameters of another request in the same version of the protocol, and for the same
   * client, as this one.
   */
  public Map<String, @Nullable Object> paramsLikeThis(Object... namesAndValues) {
    Map<String, @Nullable Object> params = members(namesAndValues);
    if (isStateless()) {
      params.put("_meta", Json.only(meta(), Set.of(VERSION, CAPABILITIES, CLIENT_INFO)::contains));
    }
    return params;
  }

  public Message withId(@Nullable Object id) {
    return new Message(Json.with(members, "id", id));
  }

  public Message withParams(Map<String, @Nullable Object> params) {
    return new Message(Json.with(members, "params", params));
  }

  public Message withParam(String name, @Nullable Object value) {
    return withParams(Json.with(params(), name, value));
  }

  public Message withMeta(String name, @Nullable Object value) {
    return withParam("_meta", Json.with(meta(), name, value));
  }

  public Message withResult(Map<String, @Nullable Object> result) {
    return result(id(), result);
  }

  /** Returns the message in printable ASCII, in which no reader can find the end of a line. */
  @Override
  public String toString() {
    return JsonWriter.compact(members);
  }

  public byte[] toLine() {
    return (toString() + '\n').getBytes(US_ASCII);
  }

  private void check() {
    Set<String> known = isResponse() ? (isError() ? OF_AN_ERROR : OF_A_RESULT) : OF_A_REQUEST;
    for (String name : JsonObject.names(members)) {
      // Go's decoder, for one, would take "Method" for "method".
      if (!known.contains(name)) {
        throw invalid("this kind of message cannot have the member " + quote(name));
      }
    }
    if (!"2.0".equals(members.get("jsonrpc"))) {
      throw invalid("jsonrpc must be \"2.0\"");
    }
    boolean mayLackId = isResponse() ? isError() && id() == null : !members.containsKey("id");
    if (!mayLackId && !isId(id())) {
      throw invalid(
          "an id must be an integer, or a string of at most " + LONGEST_ID + " characters");
    }
    if (isResponse()) {
      if (!(members.get(isError() ? "error" : "result") instanceof Map)) {
        throw invalid("a message needs a method, or a result or an error that is an object");
      }
    } else if (method().isEmpty()) {
      throw invalid("a method must be a string that is not empty");
    } else if (members.get("params") != null && !(members.get("params") instanceof Map)) {
      throw invalid("params must be an object");
    }
  }

  private static RpcException invalid(String why) {
    return new RpcException(INVALID_REQUEST, why);
  }
}
