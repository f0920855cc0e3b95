package dev.boundpermit.server.proxy;

import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Sends what the gate has answered. */
final class GateResponses {
  /** A body up to this size is in memory, and goes out in one write with its head. */
  private static final int ONE_WRITE_BYTES = 16 * 1024;

  private GateResponses() {}

  /** Closes the admission once the response has left. A large one blocks until then. */
  static void send(GateResponse answer, Admission admission, Response response, Callback done) {
    Callback sent = Callback.from(admission::close, done);
    try {
      response.setStatus(answer.status());
      answer
          .headers()
          .forEach((name, lines) -> lines.forEach(line -> response.getHeaders().add(name, line)));
      response.getHeaders().put(HttpHeader.CONTENT_LENGTH, answer.bodyLength());
      if (answer.bodyLength() <= ONE_WRITE_BYTES) {
        try (InputStream body = answer.openBody()) {
          response.write(true, ByteBuffer.wrap(body.readAllBytes()), sent);
        }
        return;
      }
      try (OutputStream out = Content.Sink.asOutputStream(response)) {
        answer.writeBodyTo(out);
      }
    } catch (IOException | RuntimeException e) {
      sent.failed(e);
      return;
    }
    sent.succeeded();
  }
}
