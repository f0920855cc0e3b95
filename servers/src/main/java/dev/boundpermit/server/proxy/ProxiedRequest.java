package dev.boundpermit.server.proxy;

import dev.boundpermit.server.log.LoggedRequest;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.verifier.http.IncomingRequest;
import java.security.Principal;
import java.util.Objects;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * A request that has reached the proxy, as the gate sees it.
 *
 * @param head the request as it arrived, which nothing in {@code forwarding} has changed
 */
record ProxiedRequest(dev.boundpermit.core.Request head, Forwarding forwarding, RequestLogEntry log)
    implements IncomingRequest, LoggedRequest {
  private static final String ATTRIBUTE = ProxiedRequest.class.getName();

  /** Reads a request's head, and keeps the result for {@link #of}. */
  static ProxiedRequest read(Request request, Forwarding forwarding) {
    HttpURI uri = request.getHttpURI();
    String host = request.getHeaders().get(HttpHeader.HOST);
    var head =
        dev.boundpermit.core.Request.builder(
                request.getMethod(),
                host != null
                    ? host
                    : Request.getServerName(request) + ':' + Request.getServerPort(request),
                Objects.toString(uri.getPathQuery(), ""))
            .scheme(Objects.toString(uri.getScheme(), "http"));
    for (HttpField field : request.getHeaders()) {
      head.header(field.getLowerCaseName(), field.getValue());
    }
    ProxiedRequest proxied =
        new ProxiedRequest(head.build(), forwarding, RequestLogEntry.of(request));
    request.setAttribute(ATTRIBUTE, proxied);
    return proxied;
  }

  /** Returns what the router has read of a request. */
  static ProxiedRequest of(Request request) {
    return (ProxiedRequest) request.getAttribute(ATTRIBUTE);
  }

  @Override
  public @Nullable Principal principal() {
    return null;
  }
}
