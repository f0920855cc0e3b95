package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Verified;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;

/** Which header fields cross the proxy. */
final class ProxyFields {
  private static final String VERIFIED = "AADP-Verified-";
  private static final Set<String> OF_ONE_HOP =
      Set.of(
          "connection",
          "keep-alive",
          "proxy-connection",
          "proxy-authenticate",
          "proxy-authorization",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "http2-settings");

  /** With the last two, some servers would route by a path that nobody signed. */
  private static final Set<String> NOT_SENT_UP =
      Set.of("host", "expect", "content-length", "x-original-url", "x-rewrite-url");

  private ProxyFields() {}

  static void up(HttpServletRequest from, Optional<Verified> verified, HttpFields.Mutable to) {
    Set<String> hop = ofOneHop(Collections.list(from.getHeaders("Connection")));
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(Collections.list(from.getHeaderNames()));
    for (String name : names) {
      // CGI-style servers read any punctuation in a name as a hyphen.
      String folded = Text.lowerAscii(name).replaceAll("[^a-z0-9]", "-");
      boolean posesAsContent = folded.startsWith("content-") && !folded.equalsIgnoreCase(name);
      if (!hop.contains(folded)
          && !NOT_SENT_UP.contains(folded)
          && !posesAsContent
          && !folded.startsWith(Text.lowerAscii(VERIFIED))) {
        Collections.list(from.getHeaders(name)).forEach(line -> to.add(name, line));
      }
    }
    verified.ifPresent(
        call -> {
          to.add(VERIFIED + "Issuer", encode(call.permit().issuer()));
          to.add(VERIFIED + "Subject", encode(call.permit().subject()));
          to.add(VERIFIED + "Id", encode(call.permit().id()));
          to.add(VERIFIED + "Type", encode(call.actionType()));
        });
  }

  static void down(HttpFields from, HttpServletResponse to) {
    Set<String> hop = ofOneHop(from.getValuesList("Connection"));
    for (HttpField field : from) {
      if (!hop.contains(field.getLowerCaseName()) && !field.is("Date")) {
        to.addHeader(field.getName(), field.getValue());
      }
    }
  }

  /** Naming a field that says how to read the body does not remove it. */
  private static Set<String> ofOneHop(List<String> connection) {
    Set<String> names = new HashSet<>(OF_ONE_HOP);
    connection.stream()
        .flatMap(line -> Arrays.stream(line.split(",")))
        .map(name -> Text.lowerAscii(name.strip()))
        .filter(name -> !name.startsWith("content-"))
        .forEach(names::add);
    return names;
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
