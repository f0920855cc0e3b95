package dev.boundpermit.agent.internal.journal;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * An HTTP request, as it is kept to be sent again. It names its API by audience and not by URL, so
 * that it follows an API that has moved.
 *
 * @param type the API's name for the action's type
 * @param target the raw path and query
 * @param body in base64
 */
public record ApiRequest(
    String type,
    String audience,
    String method,
    String target,
    Map<String, List<String>> headers,
    String body) {

  public static ApiRequest of(String type, String audience, HttpRequest request, byte[] body) {
    URI url = URI.create(request.uri().toASCIIString());
    return new ApiRequest(
        type,
        audience,
        request.method(),
        url.getRawPath() + (url.getRawQuery() == null ? "" : '?' + url.getRawQuery()),
        request.headers().map(),
        Base64.getEncoder().encodeToString(body));
  }

  /** Returns what closing its permit needs. The fields may hold the requester's credentials. */
  public ApiRequest withoutContent() {
    return new ApiRequest(type, audience, method, "", Map.of(), "");
  }

  public HttpRequest to(URI api) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(api.getScheme() + "://" + api.getRawAuthority() + target))
            .method(
                method, HttpRequest.BodyPublishers.ofByteArray(Base64.getDecoder().decode(body)));
    headers.forEach((name, lines) -> lines.forEach(line -> request.header(name, line)));
    return request.build();
  }
}
