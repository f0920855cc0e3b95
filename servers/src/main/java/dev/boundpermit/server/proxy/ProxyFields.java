package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.jetty.HopFields;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.action.ListedHeaders;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;

/** Which header fields cross the proxy. */
final class ProxyFields {
  private static final String VERIFIED = "AADP-Verified-";

  private static final String VERIFIED_IN_LOWER_CASE = Text.lowerAscii(VERIFIED);
  private static final Pattern BEFORE_REFRESH_URL = Pattern.compile("(?i)(?<=url=)");

  /** The proxy writes these itself, or answers them. */
  private static final Set<String> REPLACED =
      Set.of("host", "expect", "content-length", "forwarded", "x-real-ip");

  /** With these, some servers would route by a path that nobody signed. */
  private static final Set<String> REROUTING = Set.of("x-original-url", "x-rewrite-url");

  private ProxyFields() {}

  /** Copies a request's fields for the service, and says who called. */
  static void up(HttpFields from, Forwarding forwarding, HttpFields.Mutable to) {
    Set<String> hop = HopFields.namesIn(from);
    for (HttpField field : from) {
      String name = field.getLowerCaseName();
      // CGI-style servers read any punctuation in a name as a hyphen.
      String folded = ListedHeaders.hyphenated(name);
      boolean respelled = !folded.equals(name);
      boolean dropped =
          hop.contains(folded)
              || REPLACED.contains(folded)
              || REROUTING.contains(folded)
              || folded.startsWith(VERIFIED_IN_LOWER_CASE)
              || (folded.startsWith("content-") && respelled)
              || (folded.startsWith("x-forwarded") && (respelled || !forwarding.viaTrustedProxy()));
      if (!dropped) {
        to.add(field);
      }
    }
    forwarding.putInto(to);
  }

  static void addVerified(Verified call, HttpFields.Mutable to) {
    to.add(VERIFIED + "Issuer", encode(call.permit().issuer()));
    to.add(VERIFIED + "Subject", encode(call.permit().subject()));
    to.add(VERIFIED + "Id", encode(call.permit().id()));
    to.add(VERIFIED + "Type", encode(call.actionType()));
  }

  /** Copies a response's fields for the caller, with the public address for the service's own. */
  static void down(
      HttpFields from, UpstreamUrl upstream, Forwarding forwarding, Consumer<HttpField> to) {
    Set<String> hop = HopFields.namesIn(from);
    for (HttpField field : from) {
      if (field.is("Location") || field.is("Content-Location") || field.is("Refresh")) {
        String[] parts =
            field.is("Refresh")
                ? BEFORE_REFRESH_URL.split(field.getValue(), 2)
                : new String[] {field.getValue()};
        int url = parts.length - 1;
        parts[url] = upstream.toPublic(parts[url], forwarding.publicBase());
        to.accept(new HttpField(field.getName(), String.join("", parts)));
      } else if (!hop.contains(field.getLowerCaseName()) && !field.is("Date")) {
        to.accept(field);
      }
    }
  }

  private static String encode(String text) {
    StringBuilder encoded = new StringBuilder();
    for (byte b : text.getBytes(UTF_8)) {
      if (b > ' ' && b < 0x7F && b != '%') {
        encoded.append((char) b);
      } else {
        encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return encoded.toString();
  }
}
