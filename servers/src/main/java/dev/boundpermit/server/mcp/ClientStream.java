package dev.boundpermit.server.mcp;

import dev.boundpermit.server.mcp.wire.Message;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/** The way back to the client for one request: standard output, or one HTTP response. */
interface ClientStream {
  /** Sends a message ahead of the answer, and returns false if the stream takes no more. */
  boolean send(Message message);

  /** Sends the answer, or null for none, and then tells whether it was written. */
  CompletableFuture<Boolean> finish(@Nullable Message answer);

  boolean isOpen();

  /** Returns the request's HTTP headers, if it came over HTTP. */
  default Optional<HttpFields> headers() {
    return Optional.empty();
  }
}
