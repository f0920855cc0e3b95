package dev.boundpermit.core.internal.http;

import dev.boundpermit.core.Request;

/**
 * What presenters and recipients must agree on about a close: the request that asks what became of
 * a permit, and uses it up if it is still unused.
 */
public final class CloseRequest {
  public static final String METHOD = "POST";

  /** Any path may come before this, so that a close reaches an application under a prefix. */
  public static final String PATH_END = "/.well-known/aadp-close";

  private CloseRequest() {}

  /** Tells whether a request is a close, and so no action. The signature covers both parts. */
  public static boolean matches(Request request) {
    return matches(request.method(), request.path());
  }

  /** Does the same for a method and a raw path. */
  public static boolean matches(String method, String path) {
    return method.equals(METHOD) && path.endsWith(PATH_END);
  }
}
