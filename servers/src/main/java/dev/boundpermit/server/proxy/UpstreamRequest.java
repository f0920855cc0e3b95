package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.transport.HttpConversation;
import org.eclipse.jetty.client.transport.HttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * A request whose target goes out exactly as it came in. Jetty's own parses it as a {@link URI},
 * which would refuse {@code ?q=100%} and turn {@code //a/b} into {@code /b}.
 */
final class UpstreamRequest extends HttpRequest {
  private static final URI PLACEHOLDER = URI.create("http://localhost");

  private final String path;
  private final @Nullable String query;

  UpstreamRequest(HttpClient client, UpstreamUrl url, String path, @Nullable String query) {
    super(client, new HttpConversation(), PLACEHOLDER);
    scheme(url.scheme).host(url.host).port(url.port);
    this.path = url.base + asBytes(path);
    this.query = query == null ? null : asBytes(query);
  }

  @Override
  public String getPath() {
    return path;
  }

  @Override
  public @Nullable String getQuery() {
    return query;
  }

  /** Jetty takes null to mean that the target is no URI, and sends it all the same. */
  @Override
  public @Nullable URI getURI() {
    return null;
  }

  /** Jetty's server reads a target as UTF-8, but its client writes one byte for each character. */
  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
