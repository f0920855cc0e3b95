package dev.boundpermit.server.proxy;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.client.transport.HttpRequest;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.proxy.ProxyHandler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/**
 * Jetty's proxy, for requests that need no permit. It streams both ways and holds no thread. Each
 * {@code Request} that Jetty's methods pass back here is an {@link OpenExchange}.
 */
final class OpenRouteHandler extends ProxyHandler {
  private final Upstream upstream;
  private final OpenExchanges exchanges;

  OpenRouteHandler(Upstream upstream, OpenExchanges exchanges) {
    this.upstream = upstream;
    this.exchanges = exchanges;
    setHttpClient(upstream.client());
    // No Via is sent, but without a name Jetty would look up this machine's.
    setViaHost("permit");
    addBean(exchanges);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    OpenExchange exchange = new OpenExchange(request, response, callback, exchanges);
    if (!exchanges.tryAdd(exchange)) {
      ProxyProblem.BUSY.refuse(request, response, callback);
      return true;
    }
    // While the proxy waits for the service, it is the service's silence that is timed.
    request.addIdleTimeoutListener(timeout -> false);
    send(exchange, exchange.watchedResponse());
    return true;
  }

  private void send(OpenExchange exchange, Response response) {
    try {
      super.handle(exchange, response, Callback.from(() -> exchange.end(null), exchange::end));
    } catch (RuntimeException e) {
      exchange.end(e);
    }
  }

  @Override
  protected HttpURI rewriteHttpURI(Request request) {
    return request.getHttpURI();
  }

  @Override
  protected org.eclipse.jetty.client.Request newProxyToServerRequest(
      Request request, HttpURI target) {
    OpenExchange exchange = (OpenExchange) request;
    var call = upstream.request(request.getMethod(), target, exchange.pool());
    exchange.sending(call);
    return call;
  }

  @Override
  protected void copyRequestHeaders(Request request, org.eclipse.jetty.client.Request call) {
    call.headers(to -> ProxyFields.up(request.getHeaders(), PermitRouter.forwarding(request), to));
  }

  @Override
  protected void addProxyHeaders(Request request, org.eclipse.jetty.client.Request call) {
    OpenExchange exchange = (OpenExchange) request;
    if (exchange.asksForWebSocket()) {
      call.headers(WebSocketTunnel::nameIn);
    } else if (exchange.pool() != UpstreamClient.Pool.KEEP_ALIVE) {
      call.headers(fields -> fields.put(HttpHeader.CONNECTION, "close"));
    }
  }

  @Override
  protected org.eclipse.jetty.client.Request.Content newProxyToServerRequestContent(
      Request request, Response response, org.eclipse.jetty.client.Request call) {
    Upload upload = requireNonNull(((OpenExchange) request).upload());
    upload.start();
    return upload;
  }

  @Override
  protected org.eclipse.jetty.client.Response.CompleteListener newServerToProxyResponseListener(
      Request request, org.eclipse.jetty.client.Request call, Response response, Callback done) {
    return new AnswerListener((OpenExchange) request, (HttpRequest) call, response, done);
  }

  /** Adds event streams, early answers and WebSockets to Jetty's copying of an answer. */
  @SuppressWarnings("serial") // It is a future, which nothing serializes.
  private final class AnswerListener extends ProxyResponseListener {
    private final OpenExchange exchange;
    private final HttpRequest call;
    private final Response response;
    private volatile boolean answered;

    AnswerListener(OpenExchange exchange, HttpRequest call, Response response, Callback done) {
      super(exchange, call, response, done);
      this.exchange = exchange;
      this.call = call;
      this.response = response;
      if (exchange.upload() != null) {
        call.idleTimeout(upstream.streamTimeout().toMillis(), TimeUnit.MILLISECONDS)
            .onRequestSuccess(sent -> awaitAnswer());
      }
    }

    /** The service's time to answer begins when it has the whole upload. */
    private synchronized void awaitAnswer() {
      if (!answered) {
        service().setIdleTimeout(upstream.timeout().toMillis());
      }
    }

    private synchronized void answerBegan() {
      answered = true;
      service().setIdleTimeout(upstream.streamTimeout().toMillis());
    }

    @Override
    public void onHeaders(org.eclipse.jetty.client.Response answer) {
      answerBegan();
      if (switchesProtocols(answer)) {
        if (!exchange.asksForWebSocket() || !WebSocketTunnel.isNamedIn(answer.getHeaders())) {
          var unused = answer.abort(new IOException("the service switched to another protocol"));
          return;
        }
        WebSocketTunnel.nameIn(response.getHeaders());
      }
      ProxyFields.down(
          answer.getHeaders(),
          upstream.url(),
          PermitRouter.forwarding(exchange),
          response.getHeaders()::add);
    }

    /** The caller of an event stream waits for the head, and the first event may be long after. */
    @Override
    public void onContentSource(org.eclipse.jetty.client.Response answer, Content.Source content) {
      String type = answer.getHeaders().get(HttpHeader.CONTENT_TYPE);
      if (type == null
          || !type.matches("(?i)text/event-stream\\b.*")
          || switchesProtocols(answer)) {
        super.onContentSource(answer, content);
        return;
      }
      exchange.becameEventStream();
      response.write(
          false,
          BufferUtil.EMPTY_BUFFER,
          Callback.from(() -> super.onContentSource(answer, content), content::fail));
    }

    @Override
    public void onSuccess(org.eclipse.jetty.client.Response answer) {
      if (!switchesProtocols(answer)) {
        super.onSuccess(answer);
      }
      if (exchange.upload() != null) {
        var unused = call.abort(new CancellationException("the service needs no more of the body"));
      }
    }

    /** A whole answer counts, even if the request could not be sent to its end. */
    @Override
    public void onComplete(Result result) {
      Throwable failure = result.getResponseFailure();
      if (failure == null) {
        if (switchesProtocols(result.getResponse())) {
          exchange.openTunnel(service(), upstream);
          super.onSuccess(result.getResponse());
        }
        super.onComplete(new Result(call, result.getResponse()));
      } else if (!answered && exchange.tryAgainAfter(failure)) {
        send(exchange, response);
      } else {
        exchange.upstreamFailed(failure);
      }
    }

    private EndPoint service() {
      return ((Connection) call.getConnection()).getEndPoint();
    }

    private static boolean switchesProtocols(org.eclipse.jetty.client.Response answer) {
      return answer.getStatus() == HttpStatus.SWITCHING_PROTOCOLS_101;
    }
  }
}
