package dev.boundpermit.verifier.internal.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the proxy for a fetch: by the JVM's settings if there are any, and otherwise by the
 * environment's, as curl reads them.
 *
 * <p>Loopback is never proxied. A proxy would take it for its own loopback, and could change an
 * answer in plain http, which is allowed nowhere else. So every proxied fetch is a TLS tunnel, and
 * {@code HTTP_PROXY} has nothing to apply to.
 */
final class ProxySettings extends ProxySelector {
  /**
   * An HTTP proxy.
   *
   * @param authorization the value of {@code Proxy-Authorization}; null if it needs none
   */
  record HttpProxy(InetSocketAddress address, @Nullable String authorization) {
    /** Leaves the password out. */
    @Override
    public String toString() {
      return address.getHostString() + ':' + address.getPort();
    }
  }

  private final Map<String, String> environment;
  private final Properties properties;
  private final @Nullable ProxySelector jvm;

  ProxySettings(
      Map<String, String> environment, Properties properties, @Nullable ProxySelector jvm) {
    this.environment = environment;
    this.properties = properties;
    this.jvm = jvm;
  }

  /**
   * Returns empty for a direct connection.
   *
   * @throws IllegalArgumentException if the variable that applies names no HTTP proxy
   */
  Optional<HttpProxy> of(URI url) {
    if (NoProxy.LOOPBACK.covers(url)) {
      return Optional.empty();
    }
    Optional<HttpProxy> chosen =
        Stream.ofNullable(jvm)
            .flatMap(selector -> selector.select(url).stream().limit(1))
            .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
            .map(proxy -> new HttpProxy((InetSocketAddress) proxy.address(), null))
            .findFirst();
    if (chosen.isPresent() || !properties.getProperty("https.proxyHost", "").isEmpty()) {
      return chosen;
    }
    String proxy = variable("https_proxy", "HTTPS_PROXY");
    return proxy.isEmpty() || new NoProxy(variable("no_proxy", "NO_PROXY")).covers(url)
        ? Optional.empty()
        : Optional.of(parse(proxy));
  }

  @Override
  public List<Proxy> select(URI url) {
    return List.of(
        of(url).map(proxy -> new Proxy(Proxy.Type.HTTP, proxy.address())).orElse(Proxy.NO_PROXY));
  }

  @Override
  public void connectFailed(URI url, SocketAddress proxy, IOException failure) {}

  private String variable(String lowerCase, String upperCase) {
    String first = environment.getOrDefault(lowerCase, "").strip();
    return first.isEmpty() ? environment.getOrDefault(upperCase, "").strip() : first;
  }

  private static HttpProxy parse(String value) {
    URI url = urlOf(value.contains("://") ? value : "http://" + value);
    // URI gives no host for a name with an underscore, which containers often have.
    String authority = Objects.toString(url.getAuthority(), "");
    int at = authority.lastIndexOf('@');
    String[] hostAndPort = authority.substring(at + 1).split(":(?=[0-9]{1,5}$)", 2);
    int port = hostAndPort.length == 2 ? Integer.parseInt(hostAndPort[1]) : 80;
    if (!"http".equalsIgnoreCase(url.getScheme())
        || !hostAndPort[0].matches("[\\w.-]+|\\[[\\p{XDigit}:.]+]")
        || port > 65535
        || !url.getRawPath().matches("/?")
        || url.getRawQuery() != null
        || url.getRawFragment() != null) {
      throw notAProxy();
    }
    String user = authority.substring(0, Math.max(at, 0));
    byte[] credentials = (user.contains(":") ? user : user + ':').getBytes(UTF_8);
    return new HttpProxy(
        InetSocketAddress.createUnresolved(hostAndPort[0], port),
        user.isEmpty() ? null : "Basic " + Base64.getEncoder().encodeToString(credentials));
  }

  @SuppressWarnings("UnusedException") // The parser's message has the URL, and so the password.
  private static URI urlOf(String text) {
    try {
      return new URI(text);
    } catch (URISyntaxException e) {
      throw notAProxy();
    }
  }

  private static IllegalArgumentException notAProxy() {
    return new IllegalArgumentException(
        "HTTPS_PROXY is not a URL such as http://user:password@proxy:3128; the scheme must be"
            + " http, and punctuation in the password must be percent-encoded");
  }
}
