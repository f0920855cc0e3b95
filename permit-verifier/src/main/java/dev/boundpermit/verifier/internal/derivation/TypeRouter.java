package dev.boundpermit.verifier.internal.derivation;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.RawPath;
import dev.boundpermit.verifier.internal.action.Route;
import dev.boundpermit.verifier.internal.action.RouteTable;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the action type whose route a request is on. */
public final class TypeRouter {
  /** A type, with the decoded variables of the request's path. */
  public record Match(ActionType type, Map<String, String> variables) {}

  private final Map<Route, ActionType> types = new LinkedHashMap<>();
  private final RouteTable table;

  /** The answer for the method and the path of each route that has no variable. */
  private final Map<List<String>, Match> literals = new HashMap<>();

  public TypeRouter(Trust trust) {
    trust.actionTypes().values().forEach(type -> types.put(Route.parse(type.route()), type));
    table = new RouteTable(types.keySet());
    types.forEach(
        (route, type) -> {
          String path = type.route().substring(type.route().indexOf('/'));
          if (route.variables().isEmpty()) {
            try {
              find(route.method(), path)
                  .ifPresent(match -> literals.put(List.of(route.method(), path), match));
            } catch (FormatException ambiguous) {
              // Each request for it is refused in the same words.
            }
          }
        });
  }

  /** Returns the routes that a request which is on none was perhaps meant for. */
  public List<Route> nearMisses(Request request) {
    return table.resembling(RawPath.segments(request.path()));
  }

  /**
   * Throws a {@code FormatException} for a path on which routers could disagree, and for a close.
   */
  public Optional<Match> match(Request request) {
    if (CloseRequest.matches(request)) {
      throw new FormatException("a POST to this path closes a permit, and is never an action");
    }
    Match literal = literals.get(List.of(request.method(), request.path()));
    return literal == null ? find(request.method(), request.path()) : Optional.of(literal);
  }

  private Optional<Match> find(String method, String rawPath) {
    List<String> path = RawPath.segments(rawPath);
    return table
        .find(method, path)
        .map(
            route ->
                new Match(
                    requireNonNull(types.get(route)),
                    Collections.unmodifiableMap(route.valuesIn(path))));
  }
}
