package dev.boundpermit.server.log;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpStream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.RequestLog;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Reports each request once, when it ends. As the outermost handler it sees whether a request is
 * cut short. As Jetty's request log it also hears of requests that never reach a handler.
 */
public final class RequestRecorder extends Handler.Wrapper implements RequestLog {
  private final Consumer<FinishedRequest> finished;

  public RequestRecorder(Handler handler, Consumer<FinishedRequest> finished) {
    super(handler);
    this.finished = finished;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws Exception {
    RequestLogEntry entry = RequestLogEntry.of(request);
    request.addHttpStreamWrapper(stream -> new WatchedStream(stream, entry));
    return super.handle(
        request,
        response,
        new Callback.Nested(done) {
          @Override
          public void failed(Throwable failure) {
            if (response.isCommitted() || failure instanceof EofException) {
              entry.abort();
            }
            super.failed(failure);
          }
        });
  }

  @Override
  public void log(Request request, Response response) {
    finished.accept(RequestLogEntry.of(request).finish(request, response.getStatus()));
  }

  private static final class WatchedStream extends HttpStream.Wrapper {
    private final RequestLogEntry entry;

    WatchedStream(HttpStream stream, RequestLogEntry entry) {
      super(stream);
      this.entry = entry;
    }

    @Override
    public Content.@Nullable Chunk read() {
      Content.Chunk chunk = super.read();
      if (Content.Chunk.isFailure(chunk, true)
          && !(chunk.getFailure() instanceof TimeoutException)) {
        entry.abort();
      }
      return chunk;
    }

    /** The field is set this late so that it outlasts a reset, and is never stored for a repeat. */
    @Override
    public void prepareResponse(HttpFields.Mutable fields) {
      fields.put(RequestLogEntry.ID_FIELD, entry.id());
      super.prepareResponse(fields);
    }

    @Override
    public void send(
        MetaData.Request request,
        MetaData.Response response,
        boolean last,
        ByteBuffer content,
        Callback sent) {
      super.send(
          request,
          response,
          last,
          content,
          new Callback.Nested(sent) {
            @Override
            public void failed(Throwable failure) {
              entry.abort();
              super.failed(failure);
            }
          });
    }
  }
}
