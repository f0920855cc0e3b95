package dev.boundpermit.spring.internal.webflux;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.http.HttpHeaders;

/** Copies header fields by the few methods that {@code HttpHeaders} has alike in Spring 6 and 7. */
final class Fields {
  private Fields() {}

  /** Netty lists a name once for each spelling, and gives every line under each. */
  static Map<String, List<String>> of(HttpHeaders headers) {
    Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.forEach((name, lines) -> fields.putIfAbsent(name, List.copyOf(lines)));
    return fields;
  }

  static void set(Map<String, List<String>> fields, HttpHeaders to) {
    fields.forEach(
        (name, lines) -> {
          lines.stream().limit(1).forEach(line -> to.set(name, line));
          lines.stream().skip(1).forEach(line -> to.add(name, line));
        });
  }
}
