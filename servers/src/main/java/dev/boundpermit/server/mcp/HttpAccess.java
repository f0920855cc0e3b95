package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.Text;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Who may use the gateway over HTTP, and with it the agent's key. */
public final class HttpAccess {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  /** Why a request is turned away. */
  record Refusal(int status, String reason) {}

  private final Set<String> hosts = new HashSet<>(LOOPBACK);
  private final byte @Nullable [] keyDigest;

  /**
   * @param hosts the names, besides those of loopback, by which clients reach the gateway
   * @param key the bearer key that clients must send, or null if they need none
   */
  public HttpAccess(Collection<String> hosts, @Nullable String key) {
    hosts.forEach(
        host ->
            this.hosts.add(
                Text.lowerAscii(
                    host.contains(":") && !host.startsWith("[") ? '[' + host + ']' : host)));
    keyDigest = key == null ? null : Digests.sha256(key.getBytes(UTF_8));
  }

  /**
   * A web page can send requests to loopback, and can read the answers if its own name is made to
   * resolve there. It cannot hide its origin or choose the host.
   */
  Optional<Refusal> refusal(Request request) {
    HttpFields fields = request.getHeaders();
    String host = Text.lowerAscii(requireNonNullElse(request.getHttpURI().getHost(), ""));
    String ownOrigin = request.getHttpURI().getScheme() + "://" + fields.get(HttpHeader.HOST);
    if (!hosts.contains(host)) {
      return Optional.of(
          new Refusal(403, "the host " + quote(host) + " is not one that --allow-host names"));
    } else if (!fields.getValuesList(HttpHeader.ORIGIN).stream()
        .allMatch(ownOrigin::equalsIgnoreCase)) {
      return Optional.of(new Refusal(403, "requests from web pages are refused"));
    } else if (keyDigest != null && !MessageDigest.isEqual(keyDigest, digestOfKey(fields))) {
      return Optional.of(new Refusal(401, "send the gateway's key as a bearer token"));
    }
    return Optional.empty();
  }

  private static byte[] digestOfKey(HttpFields fields) {
    String[] words = requireNonNullElse(fields.get(HttpHeader.AUTHORIZATION), "").split(" +", 2);
    return words.length == 2 && words[0].equalsIgnoreCase("Bearer")
        ? Digests.sha256(words[1].getBytes(UTF_8))
        : new byte[0];
  }
}
