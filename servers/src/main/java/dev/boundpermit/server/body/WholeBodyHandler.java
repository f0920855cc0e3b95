package dev.boundpermit.server.body;

import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.Graceful;

/**
 * Hands a request on only when its whole body is in memory, so that the next handler never blocks
 * on a sender. It answers a body that is too large or too slow as the filter would.
 */
public final class WholeBodyHandler extends Handler.Wrapper implements Graceful {
  /** The request attribute that names the reason, such as {@code too-slow}, after a refusal. */
  public static final String REFUSAL = WholeBodyHandler.class.getName() + ".refusal";

  private final BodyReader reader;
  private volatile boolean isShutdown;

  public WholeBodyHandler(Handler next, int maxBytes, Duration timeout) {
    // All senders count as one caller, whose share is then a tenth of the heap.
    this(next, new BodyReader(FairShare.ofHeap(4), maxBytes, timeout));
  }

  WholeBodyHandler(Handler next, BodyReader reader) {
    super(next);
    this.reader = reader;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    reader.readAnonymous(
        request,
        body -> handOn(request, body, response, done),
        fault -> refuse(request, fault, response, done));
    return true;
  }

  @Override
  public InvocationType getInvocationType() {
    return InvocationType.BLOCKING;
  }

  @Override
  public CompletableFuture<Void> shutdown() {
    isShutdown = true;
    reader.stop();
    return CompletableFuture.allOf();
  }

  @Override
  public boolean isShutdown() {
    return isShutdown;
  }

  private void handOn(Request request, ReceivedBody body, Response response, Callback done) {
    Request.addCompletionListener(request, failure -> body.close());
    try {
      if (!super.handle(new BufferedRequest(request, body), response, done)) {
        Response.writeError(request, response, done, 404);
      }
    } catch (Exception | Error e) {
      done.failed(e);
    }
  }

  private static void refuse(
      Request request, UnreadableRequest fault, Response response, Callback done) {
    request.setAttribute(REFUSAL, fault.code());
    UnreadBody.closeAfter(request, response);
    var problem = fault.response();
    response.setStatus(problem.status());
    problem.headers().forEach(response.getHeaders()::put);
    response.write(true, ByteBuffer.wrap(problem.body()), done);
  }

  /** Its memory is given back as soon as it has been read, since the reader then has a copy. */
  private static final class BufferedRequest extends Request.Wrapper {
    private final ReceivedBody body;
    private final Queue<ByteBuffer> unread;

    BufferedRequest(Request request, ReceivedBody body) {
      super(request);
      this.body = body;
      unread = new ArrayDeque<>(body.pieces());
    }

    @Override
    public synchronized Content.Chunk read() {
      ByteBuffer piece = unread.poll();
      if (unread.isEmpty()) {
        body.close();
      }
      return piece == null ? Content.Chunk.EOF : Content.Chunk.from(piece, unread.isEmpty());
    }

    @Override
    public void demand(Runnable onAvailable) {
      getContext().execute(onAvailable);
    }

    @Override
    public synchronized boolean consumeAvailable() {
      unread.clear();
      body.close();
      return true;
    }
  }
}
