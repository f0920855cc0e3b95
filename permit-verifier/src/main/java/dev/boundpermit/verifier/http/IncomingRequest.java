package dev.boundpermit.verifier.http;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's head, as an adapter shows it to the {@link PermitGate}. */
public interface IncomingRequest {
  /**
   * Returns a request that is routed by the path with which it arrived.
   *
   * @param principal whom the server has authenticated, if anyone
   */
  static IncomingRequest of(Request head, @Nullable Principal principal) {
    return new IncomingRequest() {
      @Override
      public Request head() {
        return head;
      }

      @Override
      public @Nullable Principal principal() {
        return principal;
      }
    };
  }

  /**
   * Returns the request as it arrived at this server, with no body. Its authority is the {@code
   * Host} field. Nothing in it may come from {@code Forwarded} or {@code X-Forwarded-*}, or the
   * caller could choose which path was signed. It is asked for several times.
   */
  Request head();

  /** Returns whom the server has authenticated, if anyone. */
  @Nullable Principal principal();

  /** Returns each raw path by which the server may route the request. Default: that of the head. */
  default List<String> paths() {
    return List.of(head().path());
  }

  /** Returns the length that the sender declared for the body, or -1. Default: from the head. */
  default long declaredLength() {
    try {
      List<String> lines = head().headers("Content-Length");
      return lines.isEmpty() ? -1 : Long.parseLong(lines.get(0));
    } catch (NumberFormatException leftToTheServer) {
      return -1;
    }
  }

  /** Tells whether the request comes with a permit, whether or not that is valid. */
  default boolean hasPermit() {
    return !head().headers(Binding.PERMIT).isEmpty();
  }
}
