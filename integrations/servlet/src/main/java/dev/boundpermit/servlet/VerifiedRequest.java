package dev.boundpermit.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.ContentFields;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The request as it was digested: its body inflated, its text UTF-8, and its parameters from that
 * body and the query alone, whatever an earlier filter made of them.
 */
final class VerifiedRequest extends ReplayedRequest {
  private static final Set<String> OF_THE_COMPRESSED_BODY =
      Set.of("content-encoding", "content-length", "content-digest");

  private static final String CONTENT_TYPE = "Content-Type";
  private static final String JSON = "application/json";

  private final VerifiedExchange exchange;
  private final String signedQuery;
  private final boolean inflated;
  private final int length;
  private @Nullable Map<String, String[]> parameters;

  private VerifiedRequest(
      HttpServletRequest request,
      VerifiedExchange exchange,
      Request signed,
      byte[] body,
      boolean inflated) {
    super(request, exchange.response(), body, true);
    this.exchange = exchange;
    this.signedQuery = signed.query();
    this.inflated = inflated;
    this.length = body.length;
  }

  static VerifiedRequest of(HttpServletRequest request, Request signed, VerifiedExchange exchange) {
    byte[] sent = signed.body();
    // The verifier has held it to the limit.
    byte[] body = ContentFields.decoded(signed, sent, Integer.MAX_VALUE);
    boolean inflated = Binding.field(signed, "Content-Encoding").equalsIgnoreCase("gzip");
    return new VerifiedRequest(request, exchange, signed, body, inflated);
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    if (!query().equals(signedQuery)) {
      return super.getParameterMap();
    }
    if (parameters == null) {
      parameters = super.getParameterMap();
    }
    return parameters;
  }

  /** A forward's own query comes first. */
  @Override
  Map<String, String[]> queryParameters() {
    Map<String, String[]> found = new LinkedHashMap<>();
    addPairs(query().equals(signedQuery) ? signedQuery : query() + '&' + signedQuery, UTF_8, found);
    return found;
  }

  @Override
  boolean readsForm() {
    return true;
  }

  @Override
  public String getCharacterEncoding() {
    return UTF_8.name();
  }

  @Override
  public int getContentLength() {
    return length;
  }

  @Override
  public long getContentLengthLong() {
    return length;
  }

  @Override
  public @Nullable String getContentType() {
    return isUntyped() ? JSON : super.getContentType();
  }

  @Override
  public @Nullable String getHeader(String name) {
    return name.equalsIgnoreCase(CONTENT_TYPE) && isUntyped()
        ? JSON
        : isHidden(name) ? null : super.getHeader(name);
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    if (name.equalsIgnoreCase(CONTENT_TYPE) && isUntyped()) {
      return Collections.enumeration(List.of(JSON));
    }
    return isHidden(name) ? Collections.emptyEnumeration() : super.getHeaders(name);
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    List<String> names = Collections.list(super.getHeaderNames());
    names.removeIf(this::isHidden);
    if (isUntyped()) {
      names.add(CONTENT_TYPE);
    }
    return Collections.enumeration(names);
  }

  @Override
  public Collection<Part> getParts() throws ServletException {
    throw new ServletException("the parts of a verified request are not parsed; read its action");
  }

  @Override
  public @Nullable Part getPart(String name) throws ServletException {
    return getParts().stream().filter(part -> part.getName().equals(name)).findFirst().orElse(null);
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
    return exchange.wentAsync(super.startAsync(request, response));
  }

  @Override
  public @Nullable AsyncContext getAsyncContext() {
    // Before async has started a container throws, and Spring's mock has null.
    AsyncContext context = super.getAsyncContext();
    return context == null ? null : new HeldAsyncContext(context, exchange);
  }

  private String query() {
    return Objects.toString(getQueryString(), "");
  }

  /**
   * It was digested as JSON. With no type, some frameworks would refuse it and others read a form.
   */
  private boolean isUntyped() {
    return length > 0 && super.getHeader(CONTENT_TYPE) == null;
  }

  private boolean isHidden(String name) {
    return inflated && OF_THE_COMPRESSED_BODY.contains(Text.lowerAscii(name));
  }
}
