package dev.boundpermit.servlet;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.verifier.http.IncomingRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Shows the gate one dispatch of a request. It reads the container's own request, beneath any
 * wrapper: one that obeys X-Forwarded-Prefix would let the caller choose which path was signed.
 */
final class IncomingServletRequest implements IncomingRequest {
  private final HttpServletRequest outer;
  private final HttpServletRequest raw;
  private @Nullable Request head;

  IncomingServletRequest(HttpServletRequest outer) {
    this.outer = outer;
    this.raw = innermost(outer);
  }

  static HttpServletRequest innermost(HttpServletRequest request) {
    return request instanceof HttpServletRequestWrapper wrapper
        ? innermost((HttpServletRequest) wrapper.getRequest())
        : request;
  }

  HttpServletRequest servletRequest() {
    return outer;
  }

  @Override
  public Request head() {
    if (head == null) {
      String query = raw.getQueryString();
      Request.Builder request =
          Request.builder(
                  outer.getMethod(),
                  authority(),
                  raw.getRequestURI() + (query == null ? "" : '?' + query))
              .scheme(raw.getScheme());
      // Jetty lists a name once for each spelling, and gives every line under each.
      Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      names.addAll(Collections.list(raw.getHeaderNames()));
      for (String name : names) {
        Collections.list(raw.getHeaders(name)).forEach(line -> request.header(name, line));
      }
      head = request.build();
    }
    return head;
  }

  @Override
  public @Nullable Principal principal() {
    return outer.getUserPrincipal();
  }

  @Override
  public List<String> paths() {
    if (outer.getDispatcherType() == DispatcherType.INCLUDE
        && outer.getAttribute(RequestDispatcher.INCLUDE_REQUEST_URI) instanceof String included) {
      return List.of(included);
    }
    String seen = outer.getRequestURI();
    if (seen.startsWith(outer.getContextPath())) {
      seen = raw.getContextPath() + seen.substring(outer.getContextPath().length());
    }
    return seen.equals(raw.getRequestURI()) ? List.of(seen) : List.of(raw.getRequestURI(), seen);
  }

  @Override
  public long declaredLength() {
    return outer.getContentLengthLong();
  }

  @Override
  public boolean hasPermit() {
    return raw.getHeader(Binding.PERMIT) != null;
  }

  /** HTTP/2 has no Host field. */
  private String authority() {
    String host = raw.getHeader("Host");
    return host != null ? host : raw.getServerName() + ':' + raw.getServerPort();
  }
}
