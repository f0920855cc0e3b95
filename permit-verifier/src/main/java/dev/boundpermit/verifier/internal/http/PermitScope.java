package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.internal.action.Route;
import dev.boundpermit.verifier.internal.action.RouteTable;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Which requests need a permit, under the trust in force. Where an open route and a route of the
 * trust fit the same path, the more specific one wins, as it does in the application's router.
 * Thread-safe.
 */
public final class PermitScope {
  /**
   * The routes that share a path with a route of the other kind, and win there.
   *
   * @param actions those of the trust
   * @param open those that need no permit
   * @param byMethod the trust's HEAD and OPTIONS routes that lose by their path. An open GET lets
   *     those methods through, and a router may give them to the route that names them
   */
  private record Winners(Trust trust, RouteTable actions, RouteTable open, RouteTable byMethod) {}

  private final ProtectedPaths paths;
  private final Supplier<Trust> inForce;
  private volatile Winners latest;

  /** Throws as {@link #requireProtected} does. */
  public PermitScope(ProtectedPaths paths, Supplier<Trust> inForce) {
    this.paths = paths;
    this.inForce = inForce;
    latest = winners(inForce.get());
  }

  /**
   * Checks that no action of a trust can be reached without a permit.
   *
   * @throws IllegalStateException naming the route that could
   */
  public void requireProtected(Trust trust) {
    var unused = winners(trust);
  }

  /**
   * Returns whether a request must come with a permit.
   *
   * @param path the raw path by which the request is routed, as callers write it
   * @param head the request without its body, which only an open route with a method asks for
   */
  public boolean needsPermit(String path, Supplier<Request> head) {
    return paths.needsPermit(path, head)
        || resemblesAction(path)
        || resembling(winners().byMethod(), path)
            .anyMatch(route -> route.method().equals(head.get().method()));
  }

  /**
   * Tells whether a request that needs a permit must be refused, because a router could take it for
   * an open route. The verifier does the same for the trust's own routes at step 9.
   */
  public boolean resemblesOpenRoute(String method, String path) {
    return resembling(winners().open(), path).anyMatch(route -> route.serves(method))
        && !resemblesAction(path);
  }

  private boolean resemblesAction(String path) {
    return resembling(winners().actions(), path).findAny().isPresent();
  }

  private static Stream<Route> resembling(RouteTable table, String path) {
    return table.isEmpty()
        ? Stream.empty()
        : PathReadings.of(path).orElse(Set.of(path)).stream()
            .map(reading -> Stream.of(reading.split("/")).filter(part -> !part.isEmpty()).toList())
            .flatMap(segments -> table.resembling(segments).stream());
  }

  @SuppressWarnings("ReferenceEquality") // A replaced trust is another object.
  private Winners winners() {
    Winners known = latest;
    Trust trust = inForce.get();
    if (known.trust() != trust) {
      known = winners(trust);
      latest = known;
    }
    return known;
  }

  private Winners winners(Trust trust) {
    List<Route> actions = new ArrayList<>();
    List<Route> open = new ArrayList<>();
    List<Route> byMethod = new ArrayList<>();
    for (ActionType type : trust.actionTypes().values()) {
      Route action = Route.parse(type.route());
      String path = type.route().substring(type.route().indexOf('/'));
      if (!paths.covers(path)) {
        throw new IllegalStateException(
            "the trust's route " + action + " is under no protected path");
      }
      for (OpenRoute candidate : paths.open()) {
        if (candidate.overlaps(action.method(), path)) {
          Route rival =
              candidate
                  .asRoute(action.method())
                  .orElseThrow(() -> letsThrough(candidate, action, ""));
          if (action.winsOver(rival)) {
            actions.add(action);
          } else if (!rival.winsOver(action)) {
            throw letsThrough(candidate, action, "");
          } else if (candidate.method().isEmpty()) {
            // A router gives each method that the literal lacks to the variable.
            throw letsThrough(candidate, action, "; give the open route a method");
          } else if (rival.method().equals(action.method())) {
            open.add(rival);
          } else if (rival.method().equals("POST")) {
            throw letsThrough(
                candidate,
                action,
                ", because many frameworks let a posted body name another method");
          } else {
            open.add(rival);
            byMethod.add(action);
          }
        }
      }
    }
    return new Winners(
        trust, new RouteTable(actions), new RouteTable(open), new RouteTable(byMethod));
  }

  private static IllegalStateException letsThrough(OpenRoute open, Route action, String advice) {
    return new IllegalStateException(
        "the open route "
            + open.text()
            + " would let "
            + action
            + " through with no permit"
            + advice);
  }
}
