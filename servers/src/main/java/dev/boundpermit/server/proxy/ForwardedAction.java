package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.http.DigestedRequest;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.internal.http.AcceptEncoding;
import dev.boundpermit.verifier.trust.ActionType;
import java.io.InputStream;
import java.util.Objects;
import java.util.Set;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/**
 * A verified request as the service gets it: with its target exactly as it came in, and with its
 * body and its fields as they were digested.
 *
 * @param head the request line and the fields, in HTTP/1.1
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
record ForwardedAction(String method, byte[] head, InputStream body, int bodyLength) {
  /** Servers may refuse a request with one of these methods that does not state its length. */
  private static final Set<String> WITH_CONTENT = Set.of("POST", "PUT", "PATCH");

  static ForwardedAction of(
      VerifiedCall call, Request received, Forwarding forwarding, UpstreamUrl service) {
    DigestedRequest digested = call.request();
    String method = received.getMethod();
    HttpFields.Mutable fields = HttpFields.build().add(HttpHeader.HOST, service.authority);
    ProxyFields.up(asDigested(received.getHeaders(), digested), forwarding, fields);
    ProxyFields.addVerified(call.verified(), fields);
    if (isRetypedAsJson(method, fields, call.verified().typeSettings())) {
      fields.put(HttpHeader.CONTENT_TYPE, "application/json");
    }
    // The answer is stored for repeats, so it may have only a compression that can be undone then.
    if (fields.contains(HttpHeader.ACCEPT_ENCODING)) {
      boolean gzip = AcceptEncoding.takesGzip(fields.getValuesList(HttpHeader.ACCEPT_ENCODING));
      fields.put(HttpHeader.ACCEPT_ENCODING, gzip ? "gzip" : "identity");
    }
    fields.add(HttpFields.CONNECTION_CLOSE);
    if (digested.bodyLength() > 0 || WITH_CONTENT.contains(method)) {
      fields.add(HttpHeader.CONTENT_LENGTH, digested.bodyLength());
    }
    String target = service.base + received.getHttpURI().getPathQuery();
    return new ForwardedAction(
        method, head(method, target, fields), digested.body(), digested.bodyLength());
  }

  private static HttpFields asDigested(HttpFields received, DigestedRequest digested) {
    HttpFields.Mutable fields = HttpFields.build(received);
    digested
        .replacedHeaders()
        .forEach(
            (name, lines) -> {
              if (!lines.equals(fields.getValuesList(name))) {
                fields.remove(name);
                lines.forEach(line -> fields.add(name, line));
              }
            });
    return fields;
  }

  /**
   * The action does not hold the media type, so the caller chooses it. Express parses no body whose
   * type only ends in {@code +json}, and its handler would run with none of the action's values. A
   * merge patch keeps its type, which is the standard one for a JSON object in a PATCH.
   */
  private static boolean isRetypedAsJson(String method, HttpFields fields, ActionType type) {
    String sent =
        Text.lowerAscii(
            Objects.toString(fields.get(HttpHeader.CONTENT_TYPE), "").split(";", 2)[0].strip());
    return type.body() == ActionType.Body.JSON
        && type.contentType().isEmpty()
        && sent.endsWith("+json")
        && !(sent.equals("application/merge-patch+json") && method.equals("PATCH"));
  }

  /** Jetty's server reads a target as UTF-8, and a field with one character for each byte. */
  private static byte[] head(String method, String target, HttpFields fields) {
    StringBuilder head = new StringBuilder(4096);
    addLine(method + ' ' + new String(target.getBytes(UTF_8), ISO_8859_1) + " HTTP/1.1", head);
    for (HttpField field : fields) {
      addLine(field.getValue(), head.append(field.getName()).append(": "));
    }
    return head.append("\r\n").toString().getBytes(ISO_8859_1);
  }

  /** Jetty's parser lets no line break through. One here would let a value add a field. */
  private static void addLine(String text, StringBuilder head) {
    if (text.indexOf('\r') >= 0 || text.indexOf('\n') >= 0) {
      throw new IllegalArgumentException("a line of the request has a line break in it");
    }
    head.append(text).append("\r\n");
  }
}
