package dev.boundpermit.testvectors;

import dev.boundpermit.core.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A request as it is sent, open to any change. */
final class Wire {
  String method = "POST";
  String scheme = "https";
  String authority = "payments.example";
  String target;
  byte[] body;
  final List<List<String>> headers = new ArrayList<>();

  void add(String name, String value) {
    headers.add(List.of(name, value));
  }

  void remove(String name) {
    headers.removeIf(line -> line.get(0).equalsIgnoreCase(name));
  }

  void set(String name, String value) {
    remove(name);
    add(name, value);
  }

  void edit(String name, UnaryOperator<String> change) {
    headers.replaceAll(
        line -> line.get(0).equals(name) ? List.of(name, change.apply(line.get(1))) : line);
  }

  String get(String name) {
    return headers.stream()
        .filter(line -> line.get(0).equalsIgnoreCase(name))
        .map(line -> line.get(1))
        .collect(Collectors.joining(", "));
  }

  Map<String, Object> json() {
    return Json.object(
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
        Bytes.base64(body));
  }

  Request request() {
    Request.Builder request = Request.builder(method, authority, target).scheme(scheme).body(body);
    headers.forEach(line -> request.header(line.get(0), line.get(1)));
    return request.build();
  }
}
