package dev.boundpermit.server.mcp;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.server.mcp.wire.LineReader;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.Outline;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Serves one client on a pair of streams, with one message on each line. */
public final class StdioEndpoint {
  /** How long the requests under way have to be answered, once either side has ended. */
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(10);

  private final Gateway gateway;
  private final PrintStream out;
  private final ClientStream stream = new Output();
  private final CompletableFuture<Boolean> clientEnded = new CompletableFuture<>();
  private volatile boolean isBroken;

  private StdioEndpoint(Gateway gateway, PrintStream out) {
    this.gateway = gateway;
    this.out = out;
  }

  /**
   * Serves until the client or the server ends.
   *
   * @return why the server ended, or nothing if the client did
   * @throws IOException if the server cannot be started
   */
  public static Optional<String> serve(
      Gateway gateway, InputStream in, PrintStream out, int maxBytes) throws IOException {
    return new StdioEndpoint(gateway, out).serve(new LineReader(in, maxBytes));
  }

  private Optional<String> serve(LineReader lines) throws IOException {
    Session session = gateway.open(false, stream::send);
    DaemonThreads.start("mcp-client", () -> read(lines, session));
    CompletableFuture.anyOf(clientEnded, session.ended).join();
    Optional<String> why =
        clientEnded.isDone() || gateway.isClosed()
            ? Optional.empty()
            : Optional.of(session.ended.join());
    try {
      var unused = Uninterruptibles.uninterruptibly(session.drained(), DRAIN_TIMEOUT);
    } catch (ExecutionException | TimeoutException cutOff) {
      // Closing the gateway ends those requests.
    }
    return why;
  }

  private void read(LineReader lines, Session session) {
    try {
      lines.readMessages(
          new LineReader.Receiver() {
            @Override
            public void received(Message message) {
              if (message.isRequest()) {
                session.request(new ClientRequest(message, stream));
                return;
              }
              try {
                session.accept(message);
              } catch (RpcException e) {
                // A notification is never answered.
                gateway.warnOnce(e.reason());
              }
            }

            @Override
            public void unreadable(RpcException why, Outline outline) {
              var unused = stream.send(why.answerTo(outline.requestId()));
              session.unreadableResponse(outline.answeredId(), why);
            }
          });
    } catch (IOException e) {
      gateway.warn("standard input could not be read: " + e.getMessage());
    } finally {
      clientEnded.complete(true);
    }
  }

  private final class Output implements ClientStream {
    @Override
    public boolean send(Message message) {
      byte[] line = message.toLine();
      synchronized (this) {
        out.writeBytes(line);
        // This flushes too.
        if (out.checkError()) {
          isBroken = true;
          clientEnded.complete(true);
        }
      }
      return !isBroken;
    }

    @Override
    public CompletableFuture<Boolean> finish(@Nullable Message answer) {
      return CompletableFuture.completedFuture(answer != null && send(answer));
    }

    @Override
    public boolean isOpen() {
      return !isBroken;
    }
  }
}
