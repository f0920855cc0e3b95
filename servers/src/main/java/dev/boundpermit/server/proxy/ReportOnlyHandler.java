package dev.boundpermit.server.proxy;

import dev.boundpermit.server.body.UnreadBody;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.PermitGate;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.content.AsyncContent;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Passes a request on, once the gate has reported on it, as if it had needed no permit. So streams
 * and WebSockets keep working while an operator finds out which routes to open.
 */
final class ReportOnlyHandler extends Handler.Abstract {
  private final PermitGate gate;
  private final OpenRouteHandler open;

  ReportOnlyHandler(PermitGate gate, OpenRouteHandler open) {
    this.gate = gate;
    this.open = open;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    ProxiedRequest proxied = ProxiedRequest.of(request);
    // The gate reads a body only if it comes with a permit, and then has the only copy.
    boolean isRead = proxied.hasPermit() && OpenExchange.hasBody(request);
    Admission admission =
        gate.admit(
            proxied,
            isRead ? Content.Source.asInputStream(request) : InputStream.nullInputStream());
    if (admission instanceof Admission.Answered close) {
      if (close.isEarly()) {
        UnreadBody.closeAfter(request, response);
      }
      GateResponses.send(close.response(), close, response, done);
    } else if (isRead) {
      passOn(request, (Admission.Unchecked) admission, response, done);
    } else {
      admission.close();
      open.handle(request, response, done);
    }
    return true;
  }

  /** The request ends when it has been answered, and this thread no longer reads it. */
  private void passOn(
      Request request, Admission.Unchecked admission, Response response, Callback done) {
    AsyncContent body = new AsyncContent();
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    // A request that is turned away leaves the body unread, and the copy below would wait for ever.
    open.handle(
        withBody(request, body),
        response,
        Callback.from(
            () -> body.fail(new CancellationException("the request has ended")),
            Callback.from(
                () -> answered.complete(true),
                failure -> {
                  request.getConnectionMetaData().getConnection().getEndPoint().close(failure);
                  answered.completeExceptionally(failure);
                })));
    try (admission;
        InputStream sent = admission.body()) {
      sent.transferTo(Content.Sink.asOutputStream(body));
      body.close();
    } catch (IOException | RuntimeException e) {
      body.fail(e);
    }
    done.completeWith(answered);
  }

  private static Request withBody(Request request, Content.Source body) {
    return new Request.Wrapper(request) {
      @Override
      public Content.Chunk read() {
        return body.read();
      }

      @Override
      public void demand(Runnable ready) {
        body.demand(ready);
      }

      @Override
      public void fail(Throwable failure) {
        body.fail(failure);
      }
    };
  }
}
