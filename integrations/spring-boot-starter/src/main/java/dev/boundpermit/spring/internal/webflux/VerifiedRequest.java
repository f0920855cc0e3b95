package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.DigestedRequest;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.CollectionUtils;
import org.springframework.util.MultiValueMap;

/** The request as it was digested, whatever an earlier filter made of it. */
final class VerifiedRequest extends ReplayedRequest {
  private final HttpHeaders headers;
  private final MultiValueMap<String, String> query;

  VerifiedRequest(ServerHttpRequest request, DigestedRequest digested) {
    super(request, buffersOf(digested::body, digested.bodyLength()));
    Map<String, List<String>> fields = Fields.of(request.getHeaders());
    digested.replaceHeadersIn(fields);
    HttpHeaders replaced = new HttpHeaders();
    Fields.set(fields, replaced);
    headers = HttpHeaders.readOnlyHttpHeaders(replaced);
    query =
        CollectionUtils.unmodifiableMultiValueMap(
            CollectionUtils.toMultiValueMap(digested.queryParameters()));
  }

  @Override
  public HttpHeaders getHeaders() {
    return headers;
  }

  /**
   * Spring's own reading has null for a name with no equals sign, where the action has an empty
   * string.
   */
  @Override
  public MultiValueMap<String, String> getQueryParams() {
    return query;
  }
}
