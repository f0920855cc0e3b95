package dev.boundpermit.servlet;

import dev.boundpermit.core.Request;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a request as its caller addressed it. It reads the container's own request, beneath any
 * wrapper: one that obeys X-Forwarded-Prefix would let the caller choose which path was signed.
 *
 * @param url the configured public origin, if there is one
 * @param prefix the path that a proxy strips
 */
record PublicOrigin(@Nullable URI url, String prefix) {
  static final PublicOrigin AS_RECEIVED = new PublicOrigin(null, "");

  static PublicOrigin of(URI url) {
    if (!url.toString().matches("https?://[!-~&&[^/?#@]]+(/[!-~&&[^/?#;]]+)*/?")) {
      throw new IllegalArgumentException(
          "the public origin is a scheme, a host and perhaps a path, such as https://api.example/pay");
    }
    return new PublicOrigin(url, url.getRawPath().replaceFirst("/$", ""));
  }

  static HttpServletRequest innermost(HttpServletRequest request) {
    return request instanceof HttpServletRequestWrapper wrapper
        ? innermost((HttpServletRequest) wrapper.getRequest())
        : request;
  }

  Request request(HttpServletRequest outer, byte[] body) {
    HttpServletRequest raw = innermost(outer);
    String query = raw.getQueryString();
    Request.Builder request =
        Request.builder(
                outer.getMethod(),
                url == null ? authority(raw) : url.getRawAuthority(),
                prefix + raw.getRequestURI() + (query == null ? "" : '?' + query))
            .scheme(url == null ? raw.getScheme() : url.getScheme())
            .body(body);
    // Jetty lists a name once for each spelling, and gives every line under each.
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(Collections.list(raw.getHeaderNames()));
    for (String name : names) {
      Collections.list(raw.getHeaders(name)).forEach(line -> request.header(name, line));
    }
    return request.build();
  }

  /** Returns each public path by which this dispatch may be routed. */
  List<String> paths(HttpServletRequest outer) {
    HttpServletRequest raw = innermost(outer);
    if (outer.getDispatcherType() == DispatcherType.INCLUDE
        && outer.getAttribute(RequestDispatcher.INCLUDE_REQUEST_URI) instanceof String included) {
      return List.of(prefix + included);
    }
    String seen = outer.getRequestURI();
    if (seen.startsWith(outer.getContextPath())) {
      seen = raw.getContextPath() + seen.substring(outer.getContextPath().length());
    }
    return seen.equals(raw.getRequestURI())
        ? List.of(prefix + seen)
        : List.of(prefix + raw.getRequestURI(), prefix + seen);
  }

  /** HTTP/2 has no Host field. */
  private static String authority(HttpServletRequest raw) {
    String host = raw.getHeader("Host");
    return host != null ? host : raw.getServerName() + ':' + raw.getServerPort();
  }
}
