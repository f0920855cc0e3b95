package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.server.proxy.UpstreamClient.Pool;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** A request that needs no permit, with what is known of it from its arrival to its end. */
final class OpenExchange extends Request.Wrapper {
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD");

  private final Response response;
  private final Callback callback;
  private final OpenExchanges all;
  private final HttpFields fields;
  private final @Nullable Upload upload;
  private final UpstreamProgress progress = new UpstreamProgress();
  private volatile Pool pool;
  private volatile org.eclipse.jetty.client.@Nullable Request call;
  private volatile @Nullable WebSocketTunnel tunnel;
  private volatile boolean eventStream;
  private volatile boolean stopped;
  private volatile boolean callerGone;

  OpenExchange(Request request, Response response, Callback callback, OpenExchanges all) {
    super(request);
    this.response = response;
    this.callback = callback;
    this.all = all;
    // Jetty's proxy would wait for the service's 100 Continue, which many services never send.
    fields = HttpFields.build(request.getHeaders()).remove(HttpHeader.EXPECT);
    boolean hasBody = hasBody(request);
    upload = hasBody ? new Upload(request) : null;
    // In report-only mode, a request with a permit comes this way too.
    boolean safe = SAFE_METHODS.contains(getMethod()) && !fields.contains(Binding.PERMIT);
    pool = safe && !hasBody && !asksForWebSocket() ? Pool.KEEP_ALIVE : Pool.SINGLE_USE;
  }

  static boolean hasBody(Request request) {
    return request.getLength() > 0 || request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
  }

  @Override
  public HttpFields getHeaders() {
    return fields;
  }

  /** Jetty reports a failure to write to the caller as a failure of the service's answer. */
  Response watchedResponse() {
    return new Response.Wrapper(this, response) {
      @Override
      public void write(boolean last, ByteBuffer bytes, Callback written) {
        super.write(
            last,
            bytes,
            new Callback.Nested(written) {
              @Override
              public void failed(Throwable failure) {
                callerGone = true;
                super.failed(failure);
              }
            });
      }
    };
  }

  Pool pool() {
    return pool;
  }

  @Nullable Upload upload() {
    return upload;
  }

  boolean asksForWebSocket() {
    return upload == null && WebSocketTunnel.isAskedFor(this);
  }

  void sending(org.eclipse.jetty.client.Request call) {
    this.call = call.onRequestBegin(progress);
  }

  void becameEventStream() {
    eventStream = true;
  }

  void openTunnel(EndPoint service, Upstream upstream) {
    tunnel = new WebSocketTunnel(this, service, upstream.streamTimeout(), () -> all.remove(this));
  }

  /**
   * Returns whether to send the request again, on a new connection: one that was used before may
   * have been closing.
   */
  boolean tryAgainAfter(Throwable failure) {
    boolean again =
        pool == Pool.KEEP_ALIVE
            && progress.mayHaveArrived()
            && !stopped
            && !(failure instanceof TimeoutException);
    pool = Pool.SINGLE_USE;
    return again;
  }

  boolean mayNeverEnd() {
    return eventStream || tunnel != null || (upload != null && !upload.ended().isDone());
  }

  /** Ends the exchange because the server is stopping. */
  void stop() {
    stopped = true;
    if (upload != null) {
      upload.stop();
    }
    WebSocketTunnel open = tunnel;
    var sent = call;
    if (open != null) {
      open.close();
    } else if (sent != null) {
      var unused = sent.abort(new CancellationException("the proxy is stopping"));
    }
  }

  /** Answers with a problem, or breaks the connection if the service's answer has begun. */
  void upstreamFailed(Throwable failure) {
    if (callerGone) {
      end(failure);
      return;
    }
    ProxyProblem problem = problem(failure);
    if (response.isCommitted()) {
      RequestLogEntry.of(this).reason(problem.reason());
      end(failure);
    } else {
      response.reset();
      problem.send(this, response, Callback.from(() -> end(null), this::end));
    }
  }

  /**
   * @param failure why the caller did not get a whole answer, or null if it did
   */
  void end(@Nullable Throwable failure) {
    WebSocketTunnel open = tunnel;
    if (failure != null) {
      if (open != null) {
        open.close();
      }
      all.remove(this);
      callback.failed(failure);
    } else if (open != null) {
      callback.succeeded();
    } else if (upload == null) {
      succeed();
    } else {
      var unused = upload.ended().thenRun(this::succeed);
    }
  }

  private void succeed() {
    all.remove(this);
    callback.succeeded();
  }

  private ProxyProblem problem(Throwable failure) {
    Throwable ofCaller = upload == null ? null : upload.callerFailure();
    if (stopped) {
      return ProxyProblem.STOPPING;
    } else if (ofCaller != null) {
      return ofCaller instanceof TimeoutException
          ? ProxyProblem.BODY_SILENT
          : ProxyProblem.BODY_CUT_SHORT;
    } else if (failure instanceof TimeoutException
        && progress.mayHaveArrived()
        && upload != null
        && upload.awaitsCaller()) {
      return ProxyProblem.BODY_SILENT;
    }
    return ProxyProblem.ofUpstream(failure, progress.mayHaveArrived(), RequestLogEntry.of(this));
  }
}
