package dev.boundpermit.system;

import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;

/** Keeps a connection, and sends a request again until it has an answer other than 503. */
final class RetryingClient {
  private final int port;
  private RawHttpConnection line;

  RetryingClient(int port) {
    this.port = port;
  }

  Reply send(String request) {
    AtomicReference<Reply> reply = new AtomicReference<>();
    Polling.until(
        "a request is answered",
        () -> {
          try {
            line = line == null ? new RawHttpConnection(port) : line;
            reply.set(line.write(request).read());
            if (reply.get().field("Connection").equals("close")) {
              hangUp();
            }
            return reply.get().status() != 503;
          } catch (IOException e) {
            hangUp();
            throw e;
          }
        });
    return reply.get();
  }

  private void hangUp() throws IOException {
    if (line != null) {
      line.close();
      line = null;
    }
  }
}
