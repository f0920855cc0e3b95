package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.http.Binding;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.ee10.servlet.ServletCoreResponse;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.content.AsyncContent;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;

/**
 * Passes a request on, once the filter has reported on it, as if it had needed no permit. So
 * streams and WebSockets keep working while an operator finds out which routes to open.
 */
final class ReportOnlyServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private final transient OpenRouteHandler open;

  ReportOnlyServlet(OpenRouteHandler open) {
    this.open = open;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) {
    ServletContextRequest received = ServletContextRequest.getServletContextRequest(request);
    AsyncContext async = request.startAsync();
    async.setTimeout(0);
    Callback done =
        Callback.from(
            async::complete,
            failure -> {
              received.getConnectionMetaData().getConnection().getEndPoint().close(failure);
              async.complete();
            });
    var answer = ServletCoreResponse.wrap(received, response, false);
    // The filter reads a body only if it comes with a permit, and then has the only copy.
    if (request.getHeader(Binding.PERMIT) == null || !OpenExchange.hasBody(received)) {
      open.handle(received, answer, done);
      return;
    }
    AsyncContent body = new AsyncContent();
    // A request that is turned away leaves the body unread, and the copy below would wait for ever.
    open.handle(
        withBody(received, body),
        answer,
        Callback.from(() -> body.fail(new CancellationException("the request has ended")), done));
    try {
      request.getInputStream().transferTo(Content.Sink.asOutputStream(body));
      body.close();
    } catch (IOException | RuntimeException e) {
      body.fail(e);
    }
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
