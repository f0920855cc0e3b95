package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sends what a browser sends, and keeps cookies, but follows no redirect. */
final class HttpVisitor {
  /** Matches what a session's paths start with on loopback. */
  static final String BASE = "^/s/[\\w-]{22}";

  private static final Pattern COOKIE = Pattern.compile("(?:^|, )([^=]+)=([^;]*)[^,]*");

  final Map<String, String> cookies = new HashMap<>();

  /** The header fields of each request. A test changes one of them. */
  final Map<String, String> fields = new HashMap<>();

  private final int port;

  HttpVisitor(int port) {
    this.port = port;
    fields.put("Host", "127.0.0.1:" + port);
    fields.put("Origin", "http://127.0.0.1:" + port);
    fields.put("Sec-Fetch-Site", "same-origin");
  }

  /** Returns another client with the same cookies and header fields. */
  HttpVisitor copy() {
    HttpVisitor copy = new HttpVisitor(port);
    copy.cookies.putAll(cookies);
    copy.fields.putAll(fields);
    return copy;
  }

  String sessionCookie() {
    return "permit-session-" + port;
  }

  Reply signIn(String key) throws IOException {
    return send("POST", "/sign-in", Map.of("key", key));
  }

  Reply get(String target) throws IOException {
    return send("GET", target, Map.of());
  }

  /** Returns the name that the pages show, or nothing if they ask for a sign-in. */
  Optional<String> signedInAs() throws IOException {
    Reply page = get("/kill-switch");
    if (page.status() != 200) {
      assertThat(page.field("Location")).startsWith("/sign-in");
      return Optional.empty();
    }
    return Optional.of(find(page, "Signed in as <strong>([^<]+)"));
  }

  /** Returns the token of this session's forms, which is empty without a session. */
  String formToken() throws IOException {
    Reply page = get("/kill-switch");
    return page.status() == 200 ? hidden(page, "form_token") : "";
  }

  /** Sends a form with this session's token. */
  Reply post(String target, Map<String, String> form) throws IOException {
    return post(target, form, formToken());
  }

  Reply post(String target, Map<String, String> form, String token) throws IOException {
    Map<String, String> all = new HashMap<>(form);
    all.put("form_token", token);
    return send("POST", target, all);
  }

  Reply send(String method, String target, Map<String, String> form) throws IOException {
    String body =
        form.entrySet().stream()
            .map(field -> field.getKey() + '=' + URLEncoder.encode(field.getValue(), UTF_8))
            .collect(Collectors.joining("&"));
    StringBuilder request = new StringBuilder(method + ' ' + target + " HTTP/1.1\r\n");
    fields.forEach((name, value) -> request.append(name + ": " + value + "\r\n"));
    cookies.forEach((name, value) -> request.append("Cookie: " + name + '=' + value + "\r\n"));
    request.append("Content-Type: application/x-www-form-urlencoded\r\n");
    request.append("Content-Length: " + body.length() + "\r\n\r\n" + body);
    Reply reply = RawHttpConnection.exchange(port, request.toString());
    Matcher cookie = COOKIE.matcher(reply.field("Set-Cookie"));
    while (cookie.find()) {
      cookies.put(cookie.group(1), cookie.group(2));
    }
    cookies.values().removeIf(String::isEmpty);
    return reply;
  }

  /** Returns the page that a redirect leads to, without a session's base. */
  static String target(Reply redirect) {
    return redirect.field("Location").replaceFirst(BASE, "");
  }

  static String hidden(Reply page, String name) {
    return find(page, "name=\"" + name + "\" value=\"([^\"]*)\"");
  }

  private static String find(Reply page, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(page.body());
    assertThat(found.find()).as("%s in %s", pattern, page.body()).isTrue();
    return found.group(1);
  }
}
