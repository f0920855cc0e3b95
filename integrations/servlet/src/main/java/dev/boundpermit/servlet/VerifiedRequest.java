package dev.boundpermit.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.http.DigestedRequest;
import dev.boundpermit.verifier.internal.action.Multipart;
import dev.boundpermit.verifier.trust.ActionType;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The request as it was digested: its body inflated, its text UTF-8, and its parameters from that
 * body and the query alone, whatever an earlier filter made of them.
 */
final class VerifiedRequest extends ReplayedRequest {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final Pattern CHARSET = Pattern.compile("(?i); *charset=\"?([a-z0-9][\\w.:+-]*)");

  private final VerifiedExchange exchange;
  private final DigestedRequest digested;
  private final String signedQuery;
  private final Map<String, List<String>> replaced;
  private @Nullable Map<String, String[]> parameters;
  private @Nullable List<UploadedPart> parts;

  VerifiedRequest(HttpServletRequest request, DigestedRequest digested, VerifiedExchange exchange) {
    super(request, exchange.response(), digested::body, true);
    this.exchange = exchange;
    this.digested = digested;
    this.signedQuery = digested.query();
    this.replaced = digested.replacedHeaders();
  }

  /**
   * Only an upload can name another charset than UTF-8, since the verifier refuses any other body
   * that does.
   */
  static Charset charsetOf(@Nullable String contentType) {
    Matcher named = CHARSET.matcher(Objects.toString(contentType, ""));
    return named.find() && Charset.isSupported(named.group(1))
        ? Charset.forName(named.group(1))
        : UTF_8;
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
  void addBodyParameters(Map<String, String[]> found) {
    super.addBodyParameters(found);
    if (isMultipart()) {
      parts().stream()
          .filter(part -> part.getSubmittedFileName() == null && !part.getName().isEmpty())
          .forEach(part -> add(part.getName(), part.text(), found));
    }
  }

  @Override
  public String getCharacterEncoding() {
    return charsetOf(getContentType()).name();
  }

  @Override
  public int getContentLength() {
    return digested.bodyLength();
  }

  @Override
  public long getContentLengthLong() {
    return digested.bodyLength();
  }

  @Override
  public @Nullable String getContentType() {
    return getHeader(CONTENT_TYPE);
  }

  @Override
  public @Nullable String getHeader(String name) {
    List<String> lines = replaced.get(name);
    return lines == null ? super.getHeader(name) : lines.stream().findFirst().orElse(null);
  }

  @Override
  public Enumeration<String> getHeaders(String name) {
    List<String> lines = replaced.get(name);
    return lines == null ? super.getHeaders(name) : Collections.enumeration(lines);
  }

  @Override
  public Enumeration<String> getHeaderNames() {
    List<String> names = Collections.list(super.getHeaderNames());
    replaced.forEach(
        (name, lines) -> {
          if (lines.isEmpty()) {
            names.removeIf(name::equalsIgnoreCase);
          } else if (names.stream().noneMatch(name::equalsIgnoreCase)) {
            names.add(name);
          }
        });
    return Collections.enumeration(names);
  }

  @Override
  public Collection<Part> getParts() throws ServletException {
    if (!isMultipart()) {
      throw new ServletException(
          "the request is not multipart, or its type does not have body: bytes");
    }
    return List.copyOf(parts());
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

  /** For any other type, the verifier has not checked the parts. */
  private boolean isMultipart() {
    return exchange.type().body() == ActionType.Body.BYTES
        && Multipart.isMultipart(Objects.toString(getContentType(), ""));
  }

  private List<UploadedPart> parts() {
    if (parts == null) {
      try {
        byte[] body = digested.body().readAllBytes();
        parts =
            Multipart.parts(requireNonNull(getContentType()), body).stream()
                .map(part -> new UploadedPart(part, body, this))
                .toList();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return parts;
  }
}
