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

  public TypeRouter(Trust trust) {
    trust.actionTypes().values().forEach(type -> types.put(Route.parse(type.route()), type));
    table = new RouteTable(types.keySet());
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
    List<String> path = RawPath.segments(request.path());
    return table
        .find(request.method(), path)
        .map(route -> new Match(requireNonNull(types.get(route)), route.valuesIn(path)));
  }
}
