package dev.boundpermit.server.proxy;

import static java.util.stream.Collectors.joining;

import dev.boundpermit.server.jetty.FieldLists;
import dev.boundpermit.verifier.http.PermitGate;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.HostPort;

/**
 * Who sent a request and what they addressed, as far as it can be believed. It is for the service
 * and the log. No check of a permit reads it.
 *
 * @param hops the caller's address, and then that of each listed proxy on the way
 * @param prefix the path that a proxy in front strips
 * @param viaTrustedProxy whether the connection comes from a listed proxy
 */
record Forwarding(
    List<InetAddress> hops, String scheme, String host, String prefix, boolean viaTrustedProxy) {
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");

  static Forwarding of(Request request, TrustedProxies trusted, PermitGate gate) {
    URI publicOrigin = gate.publicOrigin().orElse(null);
    InetAddress peer =
        ((InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress()).getAddress();
    boolean believed = trusted.contains(peer);
    HttpFields fields = believed ? request.getHeaders() : HttpFields.EMPTY;
    List<InetAddress> hops = hops(peer, said(fields, "for"), trusted);
    if (publicOrigin != null) {
      return new Forwarding(
          hops,
          publicOrigin.getScheme(),
          publicOrigin.getRawAuthority(),
          gate.strippedPrefix(),
          believed);
    }
    // The request's own isSecure() believes a caller that writes https:// in its request line.
    return new Forwarding(
        hops,
        last(said(fields, "proto"))
            .filter(scheme -> scheme.matches("https?"))
            .orElse(request.getConnectionMetaData().isSecure() ? "https" : "http"),
        last(said(fields, "host")).filter(HOST.asMatchPredicate()).orElseGet(() -> host(request)),
        "",
        believed);
  }

  String client() {
    return text(hops.get(0));
  }

  /** Returns what stands before a path of the service in a URL that callers use. */
  String publicBase() {
    return scheme + "://" + host + prefix;
  }

  /** Writes the same facts in each of the usual forms, since a service may read any of them. */
  void putInto(HttpFields.Mutable fields) {
    fields.put(
        HttpHeader.X_FORWARDED_FOR, hops.stream().map(Forwarding::text).collect(joining(", ")));
    fields.put(HttpHeader.X_FORWARDED_PROTO, scheme);
    fields.put(HttpHeader.X_FORWARDED_HOST, host);
    fields.put("X-Real-IP", client());
    String node = hops.get(0) instanceof Inet6Address ? "\"[" + client() + "]\"" : client();
    fields.put(HttpHeader.FORWARDED, "for=" + node + ";host=\"" + host + "\";proto=" + scheme);
  }

  /** Each proxy appends whom it heard from, so the list is believed from its end backwards. */
  private static List<InetAddress> hops(
      InetAddress peer, List<String> said, TrustedProxies trusted) {
    List<InetAddress> hops = new ArrayList<>(List.of(peer));
    for (int i = said.size() - 1; i >= 0 && trusted.contains(hops.get(0)); i--) {
      Optional<InetAddress> earlier = TrustedProxies.address(said.get(i));
      if (earlier.isEmpty()) {
        break;
      }
      hops.add(0, earlier.get());
    }
    return List.copyOf(hops);
  }

  /**
   * Most proxies write only {@code X-Forwarded-*}, and pass on a caller's {@code Forwarded} unread.
   * So that field counts only where there is no {@code X-Forwarded-For}. Quotes do not hide a comma
   * here: one that the caller left open would swallow what the proxy appended.
   */
  private static List<String> said(HttpFields fields, String parameter) {
    if (fields.contains(HttpHeader.X_FORWARDED_FOR) || !fields.contains(HttpHeader.FORWARDED)) {
      return FieldLists.elements(fields, "X-Forwarded-" + parameter);
    }
    Pattern pair = Pattern.compile("(?i)(?:^|;) *" + parameter + "=\"?([^\";]*)");
    return FieldLists.elements(fields, "Forwarded").stream()
        .map(element -> pair.matcher(element).results().findFirst())
        .map(found -> found.map(value -> value.group(1)).orElse(""))
        .toList();
  }

  private static Optional<String> last(List<String> values) {
    return values.isEmpty() ? Optional.empty() : Optional.of(values.get(values.size() - 1));
  }

  private static String host(Request request) {
    String sent = Objects.toString(request.getHeaders().get(HttpHeader.HOST), "");
    return HOST.matcher(sent).matches()
        ? sent
        : HostPort.normalizeHost(Request.getLocalAddr(request))
            + ':'
            + Request.getLocalPort(request);
  }

  private static String text(InetAddress address) {
    String text = address.getHostAddress();
    int zone = text.indexOf('%');
    return zone < 0 ? text : text.substring(0, zone);
  }
}
