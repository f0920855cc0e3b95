package dev.boundpermit.core.internal.http;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sf.Syntax;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.net.URI;
import java.util.Objects;

/** What a client puts on the wire for a URL, which is what its recipient will see. */
public final class OutgoingRequest {
  private OutgoingRequest() {}

  public static Request.Builder request(String method, URI url) {
    String spelled = url.toASCIIString();
    URI ascii = spelled.equals(url.toString()) ? url : URI.create(spelled);
    String scheme = Text.lowerAscii(Objects.toString(ascii.getScheme(), ""));
    String authority = ascii.getRawAuthority();
    if (!(scheme.equals("http") || scheme.equals("https")) || authority == null) {
      throw new FormatException("the URL must start with https:// or http:// and a host");
    }
    if (!Syntax.isHttpToken(method)) {
      throw new FormatException(quote(method) + " is not an HTTP method");
    }
    String path = ascii.getRawPath().isEmpty() ? "/" : ascii.getRawPath();
    String query = ascii.getRawQuery() == null ? "" : "?" + ascii.getRawQuery();
    return Request.builder(
            method, authority.substring(authority.lastIndexOf('@') + 1), path + query)
        .scheme(scheme);
  }
}
