package dev.boundpermit.server.mcp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.mcp.wire.McpHeaders;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP response that carries messages. Any thread may add one, and the request's own thread
 * writes them, so a client that reads slowly holds up no other.
 */
final class HttpStream implements ClientStream {
  private static final int MOST_QUEUED = 1024;
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(100);
  private static final Duration KEEP_ALIVE_INTERVAL = Duration.ofSeconds(15);

  /** The stateless protocol gives these errors a status of their own. */
  private static final Map<Integer, Integer> STATUSES =
      Map.of(
          RpcException.METHOD_NOT_FOUND, 404,
          RpcException.HEADER_MISMATCH, 400,
          RpcException.MISSING_CAPABILITY, 400,
          RpcException.UNSUPPORTED_VERSION, 400);

  private record Item(@Nullable Message message, boolean isLast) {}

  private final Request request;
  private final Response response;
  private final boolean isStateless;
  private final boolean takesEvents;
  private final BlockingQueue<Item> queue = new LinkedBlockingQueue<>();
  private final CompletableFuture<Boolean> answerWritten = new CompletableFuture<>();
  private volatile boolean isOpen = true;
  private boolean hasPipelined;
  private Runnable onBreak = () -> {};

  HttpStream(Request request, Response response, boolean isStateless) {
    this.request = request;
    this.response = response;
    this.isStateless = isStateless;
    takesEvents = acceptsEvents(request);
    request.addIdleTimeoutListener(timeout -> false);
  }

  static boolean acceptsEvents(Request request) {
    return request.getHeaders().getCSV(HttpHeader.ACCEPT, false).stream()
        .map(Text::lowerAscii)
        .anyMatch(type -> type.startsWith(McpHeaders.EVENT_STREAM));
  }

  @Override
  public boolean send(Message message) {
    return takesEvents
        && isOpen
        && queue.size() < MOST_QUEUED
        && queue.add(new Item(message, false));
  }

  @Override
  public CompletableFuture<Boolean> finish(@Nullable Message answer) {
    queue.add(new Item(answer, true));
    return answerWritten;
  }

  @Override
  public boolean isOpen() {
    return isOpen;
  }

  @Override
  public Optional<HttpFields> headers() {
    return Optional.of(request.getHeaders());
  }

  /** Sets what is done if the client leaves before the last message. */
  void onBreak(Runnable action) {
    onBreak = action;
  }

  /**
   * Writes messages until the last one, or until the client has gone, and then ends the response.
   *
   * @param atOnce whether to send the head without waiting for a message
   */
  void serve(boolean atOnce, Callback done) {
    try {
      if (atOnce) {
        writeEvent(": open\n\n", false);
      }
      answerWritten.complete(writeAll());
      if (hasPipelined) {
        endPoint().close();
      }
      done.succeeded();
    } catch (IOException | InterruptedException e) {
      isOpen = false;
      onBreak.run();
      done.failed(new EofException(e));
    } finally {
      isOpen = false;
      answerWritten.complete(false);
    }
  }

  private boolean writeAll() throws IOException, InterruptedException {
    long lastWrite = System.nanoTime();
    while (true) {
      Item item = queue.poll(PROBE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      requireClient();
      if (item != null && item.isLast) {
        writeLast(item.message);
        return item.message != null;
      } else if (item != null
          || (takesEvents && System.nanoTime() - lastWrite > KEEP_ALIVE_INTERVAL.toNanos())) {
        writeEvent(item == null ? ": waiting\n\n" : event(item.message), false);
        lastWrite = System.nanoTime();
      }
    }
  }

  private void writeLast(@Nullable Message answer) throws IOException {
    if (answer == null || response.isCommitted() || (takesEvents && !isStateless)) {
      writeEvent(event(answer), true);
    } else {
      response.setStatus(isStateless ? STATUSES.getOrDefault(answer.errorCode(), 200) : 200);
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, McpHeaders.JSON);
      Content.Sink.write(response, true, ByteBuffer.wrap(answer.toLine()));
    }
  }

  private void writeEvent(String text, boolean isLast) throws IOException {
    if (!response.isCommitted()) {
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, McpHeaders.EVENT_STREAM);
      response.getHeaders().put("X-Accel-Buffering", "no");
    }
    Content.Sink.write(response, isLast, US_ASCII.encode(text));
  }

  /**
   * Jetty does not read while a request is being answered, and a write to a closed connection
   * succeeds at first. So only a read shows that an answer would be lost.
   */
  private void requireClient() throws IOException {
    int read = endPoint().fill(BufferUtil.allocate(1));
    // That byte belonged to another request, which can no longer be read whole.
    hasPipelined |= read > 0;
    if (read < 0) {
      throw new EofException("the client has closed the connection");
    }
  }

  private EndPoint endPoint() {
    return request.getConnectionMetaData().getConnection().getEndPoint();
  }

  private static String event(@Nullable Message message) {
    return message == null ? "" : "event: message\ndata: " + message + "\n\n";
  }
}
