package dev.boundpermit.rest;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.http.IncomingRequest;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.SecurityContext;
import java.net.URI;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows the gate a request as it was before any filter, and as the filters have left it. */
final class IncomingRestRequest implements IncomingRequest {
  private final ContainerRequestContext request;
  private final Request head;
  private final String basePath;

  /**
   * @param query as it was sent
   */
  IncomingRestRequest(ContainerRequestContext request, @Nullable String query) {
    this.request = request;
    head = head(request.getMethod(), request.getUriInfo().getRequestUri().getRawPath(), query);
    basePath = basePath();
  }

  @Override
  public Request head() {
    return head;
  }

  @Override
  public @Nullable Principal principal() {
    SecurityContext security = request.getSecurityContext();
    return security == null ? null : security.getUserPrincipal();
  }

  /**
   * Returns the head by which a method is chosen. That is matched by the path below the base, so a
   * filter may move both, as for a forwarded prefix. Jersey cuts the base off by its length, and so
   * takes {@code /api;orders} for {@code /api/orders}.
   *
   * @param getServesHead whether to overlook that the runtime has turned a HEAD into a GET
   */
  Request routed(boolean getServesHead) {
    URI url = request.getUriInfo().getRequestUri();
    String path = url.getRawPath();
    String base = basePath();
    String below =
        (path + '/').startsWith(base + '/')
            ? path.substring(base.length())
            : '/' + request.getUriInfo().getPath(false);
    String method = request.getMethod();
    boolean isHead = getServesHead && method.equals("GET") && head.method().equals("HEAD");
    return head(isHead ? "HEAD" : method, basePath + below, url.getRawQuery());
  }

  private Request head(String method, String path, @Nullable String query) {
    URI url = request.getUriInfo().getRequestUri();
    List<String> host = request.getHeaders().get("Host");
    String authority =
        host == null || host.isEmpty() ? Objects.toString(url.getRawAuthority(), "") : host.get(0);
    return Request.builder(method, authority, path + (query == null ? "" : '?' + query))
        .scheme(Objects.toString(url.getScheme(), "http"))
        .headers(request.getHeaders())
        .build();
  }

  private String basePath() {
    String path = request.getUriInfo().getBaseUri().getRawPath();
    return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
  }
}
