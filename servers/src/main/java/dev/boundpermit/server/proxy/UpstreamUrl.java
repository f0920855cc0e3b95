package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the service behind the proxy listens. {@link URI#getHost} is of no use here, because it
 * knows no host with an underscore, and containers are often named so.
 */
final class UpstreamUrl {
  private static final Pattern FORM =
      Pattern.compile("(https?)://([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?(/[^?#]*)?");

  final String scheme;
  final String host;
  final int port;

  /** The value of {@code Host}. */
  final String authority;

  /** The path that is put before each request's, with no last slash. */
  final String base;

  private final Pattern start;

  UpstreamUrl(URI url) {
    Matcher parts = FORM.matcher(url.toASCIIString());
    if (!parts.matches()) {
      throw new FormatException(
          "--upstream is a URL such as http://127.0.0.1:8080, with no user and no query");
    }
    scheme = parts.group(1);
    host = parts.group(2);
    int usualPort = scheme.equals("https") ? 443 : 80;
    port = parts.group(3) == null ? usualPort : Integer.parseInt(parts.group(3));
    if (port < 1 || port > 65_535) {
      throw new FormatException("the port of --upstream must be from 1 to 65535");
    }
    authority = port == usualPort ? host : host + ':' + port;
    base = parts.group(4) == null ? "" : parts.group(4).replaceFirst("/$", "");
    // A service that reads X-Forwarded-Proto puts the caller's scheme before its own address.
    start =
        Pattern.compile(
            "(?i:(?:https?:)?//%s)(?::%d)%s%s(?=[/?#]|$)"
                .formatted(
                    Pattern.quote(host), port, port == usualPort ? "?" : "", Pattern.quote(base)));
  }

  /** Returns a URL of the service as callers must write it, and any other URL as it is. */
  String toPublic(String url, String publicBase) {
    Matcher inner = start.matcher(url);
    return inner.lookingAt() ? publicBase + url.substring(inner.end()) : url;
  }
}
