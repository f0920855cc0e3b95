package dev.boundpermit.server.mcp.wire;

import org.jspecify.annotations.Nullable;

/** Why a message is refused, as a JSON-RPC error. */
public final class RpcException extends RuntimeException {
  public static final int PARSE_ERROR = -32700;
  public static final int INVALID_REQUEST = -32600;
  public static final int METHOD_NOT_FOUND = -32601;
  public static final int INVALID_PARAMS = -32602;
  public static final int INTERNAL_ERROR = -32603;
  public static final int HEADER_MISMATCH = -32020;
  public static final int MISSING_CAPABILITY = -32021;
  public static final int UNSUPPORTED_VERSION = -32022;

  private static final long serialVersionUID = 1L;

  private final int code;
  private final String reason;

  public RpcException(int code, String reason) {
    super(reason, null, false, false);
    this.code = code;
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }

  /** Returns the answer to a request, or with a null id to one that cannot be named. */
  public Message answerTo(@Nullable Object id) {
    return Message.error(id, code, reason);
  }
}
