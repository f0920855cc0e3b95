package dev.boundpermit.server.studio.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One request to a route.
 *
 * @param id the number in its path, or 0
 * @param values its form, or else its query
 * @param client the address that it came from
 */
public record Visit(
    long id,
    Map<String, String> values,
    @Nullable ByteBuffer upload,
    Map<String, String> cookies,
    String client,
    @Nullable Session session) {
  public Principal person() {
    return requireNonNull(session).principal();
  }

  public boolean has(Set<Role> roles) {
    return session != null && roles.contains(session.principal().role());
  }

  /** Returns a value as it was typed, or an empty one. */
  public String typed(String name) {
    return values.getOrDefault(name, "");
  }

  public String value(String name) {
    return typed(name).strip();
  }

  public long number(String name, long otherwise) {
    return value(name).matches("[0-9]{1,18}") ? Long.parseLong(value(name)) : otherwise;
  }

  /** Returns a path with a query of those of these values that are not empty. */
  public static String link(String path, Map<String, String> values) {
    String query =
        new TreeMap<>(values)
            .entrySet().stream()
                .filter(value -> !value.getValue().isEmpty())
                .map(value -> value.getKey() + '=' + URLEncoder.encode(value.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
    return query.isEmpty() ? path : path + '?' + query;
  }
}
