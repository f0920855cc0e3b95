package dev.boundpermit.server.proxy;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.Verified;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.OutputStreamRequestContent;
import org.eclipse.jetty.client.Request;

/** Passes on whatever the filter lets through. */
final class ProxyServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final transient Upstream upstream;

  ProxyServlet(Upstream upstream) {
    this.upstream = upstream;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Optional<Verified> verified = PermitFilter.verified(request);
    String query = request.getQueryString();
    UpstreamProgress progress = new UpstreamProgress();
    Request call =
        upstream
            .request(
                request.getMethod(), request.getRequestURI() + (query == null ? "" : '?' + query))
            .headers(fields -> ProxyFields.up(request, verified, fields))
            .onRequestBegin(progress);
    try {
      relay(request, call, response);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      fail(call, e, progress, verified, response);
    } catch (IOException | ExecutionException | TimeoutException e) {
      fail(call, e, progress, verified, response);
    }
  }

  private void relay(HttpServletRequest request, Request call, HttpServletResponse response)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    InputStreamResponseListener listener = new InputStreamResponseListener();
    long length = request.getContentLengthLong();
    if (length <= 0 && (length == 0 || request.getHeader("Transfer-Encoding") == null)) {
      call.send(listener);
    } else {
      OutputStreamRequestContent body =
          new OutputStreamRequestContent(null) {
            @Override
            public long getLength() {
              return length;
            }
          };
      call.body(body).send(listener);
      // Not closed after a failure, which would end a body that was cut short as if it were whole.
      request.getInputStream().transferTo(body.getOutputStream());
      body.close();
    }
    var head = listener.get(upstream.timeout().toMillis(), TimeUnit.MILLISECONDS);
    response.setStatus(head.getStatus());
    ProxyFields.down(head.getHeaders(), response);
    try (InputStream body = listener.getInputStream()) {
      body.transferTo(response.getOutputStream());
    }
  }

  private static void fail(
      Request call,
      Exception failure,
      UpstreamProgress progress,
      Optional<Verified> verified,
      HttpServletResponse response)
      throws IOException {
    // After this, a request that has not begun never will.
    var unused = call.abort(failure).join();
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    LOG.log(System.Logger.Level.WARNING, "the upstream failed: " + printable(cause.toString()));
    boolean sent = progress.mayHaveArrived();
    Map<String, Object> detail =
        Map.of(
            "detail",
            sent
                ? "The service gave no whole answer, and may have acted."
                : "The service could not be reached, and nothing was done.");
    var answer =
        cause instanceof TimeoutException
            ? ProblemJson.of(504, "Gateway Timeout", detail)
            : ProblemJson.of(502, "Bad Gateway", detail);
    if (verified.isPresent()) {
      if (sent) {
        verified.get().effectUnknown(answer);
      } else {
        verified.get().nothingDone(answer);
      }
    } else if (response.isCommitted()) {
      throw new IOException("the response is cut short", failure);
    } else {
      response.reset();
      response.setStatus(answer.status());
      response.setContentType(ProblemJson.MEDIA_TYPE);
      response.getOutputStream().write(answer.body());
    }
  }
}
