package dev.boundpermit.signedrequests;

import dev.boundpermit.core.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A request as it is sent, open to any change. */
public final class MutableRequest {
  public String method = "POST";
  public String scheme = "https";
  public String authority = "payments.example";
  public String target = "/";
  public byte[] body = new byte[0];
  public final List<List<String>> headers = new ArrayList<>();

  public void add(String name, String value) {
    headers.add(List.of(name, value));
  }

  public void remove(String name) {
    headers.removeIf(line -> line.get(0).equalsIgnoreCase(name));
  }

  public void set(String name, String value) {
    remove(name);
    add(name, value);
  }

  public void edit(String name, UnaryOperator<String> change) {
    headers.replaceAll(
        line -> line.get(0).equals(name) ? List.of(name, change.apply(line.get(1))) : line);
  }

  public String get(String name) {
    return headers.stream()
        .filter(line -> line.get(0).equalsIgnoreCase(name))
        .map(line -> line.get(1))
        .collect(Collectors.joining(", "));
  }

  public Map<String, Object> json() {
    return JsonTrees.object(
        "method",
        method,
        "scheme",
        scheme,
        "authority",
        authority,
        "target",
        target,
        "headers",
        headers,
        "body_base64",
        Encodings.base64(body));
  }

  public Request request() {
    Request.Builder request = Request.builder(method, authority, target).scheme(scheme).body(body);
    headers.forEach(line -> request.header(line.get(0), line.get(1)));
    return request.build();
  }
}
