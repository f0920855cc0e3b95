package dev.boundpermit.server.studio.web;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.Text;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/**
 * Where people reach the Studio. It turns away a request for any other name, which a page could
 * send by pointing its own name at this machine, and a form that another site has sent.
 *
 * @param url its origin, with no path
 * @param isBehindProxy whether TLS ends at a proxy, which then names the client
 */
public record Site(URI url, boolean isBehindProxy) {
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "[::1]");

  public boolean isSecure() {
    return url.getScheme().equals("https");
  }

  /** A tunnel may give a loopback address any port. */
  boolean isOwnHost(String host) {
    String name = Text.lowerAscii(host).replaceFirst(":[0-9]+$", "");
    return name.equals(Text.lowerAscii(url.getHost()))
        || (FetchUrls.isLoopback(url) && LOOPBACK.contains(name));
  }

  /** A browser sends these fields with every form, and no page can change them. */
  boolean isFromOtherSite(HttpFields fields) {
    String origin = fields.get(HttpHeader.ORIGIN);
    String site = fields.get("Sec-Fetch-Site");
    return (site != null && !site.equals("same-origin"))
        || (origin != null
            && !origin.equalsIgnoreCase(url.getScheme() + "://" + fields.get(HttpHeader.HOST))
            && !origin.equalsIgnoreCase(url.toString()));
  }

  String client(Request request) {
    List<String> hops = request.getHeaders().getCSV("X-Forwarded-For", false);
    return isBehindProxy && !hops.isEmpty()
        ? Text.shorten(hops.get(hops.size() - 1))
        : Request.getRemoteAddr(request);
  }

  /** Returns what a session's paths start with, which is empty off loopback. */
  public String base(String secret) {
    return FetchUrls.isLoopback(url) ? SessionPaths.base(secret) : "";
  }

  /**
   * Cookies do not tell ports apart, so the name does. The prefix binds it to this host, but rules
   * out a cookie for a session's base alone.
   */
  public String cookieName(String purpose) {
    return (FetchUrls.isLoopback(url) ? "" : "__Host-")
        + "permit-"
        + purpose
        + (url.getPort() < 0 ? "" : "-" + url.getPort());
  }

  public String cookie(String purpose, String value, String base, Duration lifetime) {
    return cookieName(purpose)
        + '='
        + value
        + "; Path="
        + base
        + "/; HttpOnly; SameSite=Lax; Max-Age="
        + lifetime.toSeconds()
        + (isSecure() ? "; Secure" : "");
  }
}
