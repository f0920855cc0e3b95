package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.AcceptEncoding;
import dev.boundpermit.verifier.trust.ActionType;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.ByteBufferPool;

/** Sends a verified request to the service, at most once, and gives the filter the answer. */
final class ActionServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  private final transient Upstream upstream;

  ActionServlet(Upstream upstream) {
    this.upstream = upstream;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Verified verified =
        PermitFilter.verified(request)
            .orElseThrow(() -> new IllegalStateException("the router and the filter disagree"));
    ServletContextRequest received = ServletContextRequest.getServletContextRequest(request);
    Forwarding forwarding = PermitRouter.forwarding(received);
    UpstreamProgress progress = new UpstreamProgress();
    Request call =
        upstream
            .request(request.getMethod(), received.getHttpURI(), UpstreamClient.Pool.ACTIONS)
            .timeout(upstream.timeout().toMillis(), TimeUnit.MILLISECONDS)
            .headers(fields -> writeFields(request, forwarding, verified, fields))
            .onRequestBegin(progress);
    if (request.getContentLengthLong() > 0) {
      call.body(content(request));
    }
    try {
      relay(call, forwarding, response);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      fail(call, e, progress, verified, RequestLogEntry.of(request));
    } catch (IOException | ExecutionException | TimeoutException e) {
      fail(call, e, progress, verified, RequestLogEntry.of(request));
    }
  }

  private static void writeFields(
      HttpServletRequest request, Forwarding forwarding, Verified verified, HttpFields.Mutable to) {
    // These are the filter's, which describe the body as it was digested. Jetty lists a name once
    // for each spelling, and gives every line under each.
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(Collections.list(request.getHeaderNames()));
    HttpFields.Mutable from = HttpFields.build();
    for (String name : names) {
      Collections.list(request.getHeaders(name)).forEach(line -> from.add(name, line));
    }
    ProxyFields.up(from, forwarding, to);
    ProxyFields.addVerified(verified, to);
    if (isRetypedAsJson(request, verified.typeSettings())) {
      to.put(HttpHeader.CONTENT_TYPE, "application/json");
    }
    // The answer is stored for repeats, so it may have only a compression that can be undone then.
    if (to.contains(AcceptEncoding.FIELD)) {
      boolean gzip = AcceptEncoding.takesGzip(to.getValuesList(AcceptEncoding.FIELD));
      to.put(AcceptEncoding.FIELD, gzip ? "gzip" : "identity");
    }
    to.put(HttpHeader.CONNECTION, "close");
  }

  /**
   * The action does not hold the media type, so the caller chooses it. Express parses no body whose
   * type only ends in {@code +json}, and its handler would run with none of the action's values. A
   * merge patch keeps its type, which is the standard one for a JSON object in a PATCH.
   */
  private static boolean isRetypedAsJson(HttpServletRequest request, ActionType type) {
    String sent =
        Text.lowerAscii(Objects.toString(request.getContentType(), "").split(";", 2)[0].strip());
    return type.body() == ActionType.Body.JSON
        && type.contentType().isEmpty()
        && sent.endsWith("+json")
        && !(sent.equals("application/merge-patch+json") && request.getMethod().equals("PATCH"));
  }

  /** The filter holds the whole body, so reading it never blocks. */
  private static Request.Content content(HttpServletRequest request) throws IOException {
    long length = request.getContentLengthLong();
    return new InputStreamRequestContent(
        request.getContentType(), request.getInputStream(), ByteBufferPool.SIZED_NON_POOLING) {
      @Override
      public long getLength() {
        return length;
      }
    };
  }

  private void relay(Request call, Forwarding forwarding, HttpServletResponse response)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    InputStreamResponseListener listener = new InputStreamResponseListener();
    call.send(listener);
    var head = listener.get(upstream.timeout().toMillis(), TimeUnit.MILLISECONDS);
    if (HttpStatus.isInformational(head.getStatus())) {
      throw new IOException("the service switched protocols, which an action cannot");
    }
    response.setStatus(head.getStatus());
    ProxyFields.down(
        head.getHeaders(),
        upstream.url(),
        forwarding,
        field -> response.addHeader(field.getName(), field.getValue()));
    try (InputStream body = listener.getInputStream()) {
      body.transferTo(response.getOutputStream());
    }
    var unused =
        call.abort(new CancellationException("the service answered without the whole body"));
  }

  private static void fail(
      Request call,
      Exception failure,
      UpstreamProgress progress,
      Verified verified,
      RequestLogEntry log) {
    var unused = call.abort(failure);
    boolean sent = progress.giveUp();
    ProxyProblem problem =
        ProxyProblem.ofUpstream(Objects.requireNonNullElse(failure.getCause(), failure), sent, log);
    log.reason(problem.reason());
    if (sent) {
      verified.effectUnknown(problem.toResponse());
    } else {
      verified.nothingDone(problem.toResponse());
    }
  }
}
