package dev.boundpermit.cli.openapi;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.verifier.internal.action.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Chooses the routes of the trust so that no permit reaches the handler of a closed operation.
 *
 * <p>The most specific route wins at the recipient. So a <i>guard</i>, which is a route that no
 * issuer may grant, keeps an open operation's permits off the paths that it shares with a closed
 * one. Where no guard can be written, the open operation is closed too.
 */
final class RoutePlan {
  /** A route that no issuer may grant, and the closed operation that it is for. */
  record Guard(Operation closed, String method, PathTemplate path, Route route) {
    Guard(Operation closed, String method, PathTemplate path) {
      this(closed, method, path, RoutePlan.route(method, path));
    }
  }

  /** Every pair of routes can need one, and loading a trust compares every pair of those. */
  private static final int MOST_GUARDS = 3000;

  private final List<Operation> operations;
  private final Map<String, String> reasons;
  private final Map<String, Route> routes = new HashMap<>();
  private final List<Guard> guards = new ArrayList<>();

  /** The routes of the open operations and of the guards, by their spelling. */
  private final Map<String, Route> taken = new HashMap<>();

  /** Takes the reasons, by name, of the operations that are closed already, and adds to them. */
  RoutePlan(List<Operation> operations, Map<String, String> reasons) {
    this.operations = operations;
    this.reasons = reasons;
    operations.forEach(
        operation -> routes.put(operation.name(), route(operation.method(), operation.path())));
    closeConflicts();
    int closedBefore;
    do {
      closedBefore = reasons.size();
      placeGuards();
    } while (reasons.size() > closedBefore);
    // These protect nothing yet, but show what is closed, and hold if a route is added later.
    withState(false).stream()
        .filter(target -> target.path().fault() == null)
        .forEach(target -> tryToAdd(new Guard(target, target.method(), target.path())));
  }

  List<Guard> guards() {
    return guards;
  }

  /** Closes the operation with the most conflicts first, which leaves more of the others open. */
  private void closeConflicts() {
    List<Operation> open = withState(true);
    List<Route> all = open.stream().map(this::routeOf).toList();
    int[] conflicts =
        all.stream()
            .mapToInt(route -> (int) all.stream().filter(route::conflictsWith).count() - 1)
            .toArray();
    while (!open.isEmpty()) {
      int worst =
          IntStream.range(0, conflicts.length)
              .reduce((a, b) -> conflicts[b] > conflicts[a] ? b : a)
              .orElseThrow();
      if (conflicts[worst] == 0) {
        return;
      }
      conflicts[worst] = 0;
      for (int i = 0; i < conflicts.length; i++) {
        if (conflicts[i] > 0 && all.get(i).conflictsWith(all.get(worst))) {
          conflicts[i]--;
          reasons.putIfAbsent(
              open.get(worst).name(),
              "a request can match both its route and that of "
                  + open.get(i).name()
                  + ", and routers differ on which one wins");
        }
      }
    }
  }

  private void placeGuards() {
    guards.clear();
    taken.clear();
    List<Operation> closed = withState(false);
    List<Operation> open = withState(true);
    open.forEach(operation -> taken.put(routeOf(operation).toString(), routeOf(operation)));
    for (Operation sibling : open) {
      for (Operation target : closed) {
        if (reaches(sibling, target) && !keepOff(sibling, target)) {
          reasons.put(
              sibling.name(),
              "its permits could reach the handler of " + target.name() + ", which is closed");
          break;
        }
      }
    }
  }

  private boolean reaches(Operation sibling, Operation target) {
    boolean isSameMethod = sibling.method().equals(target.method());
    boolean isHeadOnGet = sibling.method().equals("HEAD") && target.method().equals("GET");
    PathTemplate path = sibling.path();
    return (isSameMethod || isHeadOnGet)
        && path.overlaps(target.path())
        && !path.winsOver(target.path())
        // A HEAD that the file has beside a GET on one path is an operation of its own.
        && !(isHeadOnGet && sibling.written().equals(target.written()));
  }

  private boolean keepOff(Operation sibling, Operation target) {
    Guard guard = new Guard(target, sibling.method(), sibling.path().narrowedTo(target.path()));
    // An open route on just these paths takes them from the sibling too, and is itself checked.
    return guard.route.winsOver(routeOf(sibling))
        && (taken.containsKey(guard.route.toString()) || tryToAdd(guard));
  }

  @CanIgnoreReturnValue
  private boolean tryToAdd(Guard guard) {
    if (guards.size() == MOST_GUARDS
        || taken.values().stream().anyMatch(guard.route::conflictsWith)) {
      return false;
    }
    taken.put(guard.route.toString(), guard.route);
    return guards.add(guard);
  }

  private List<Operation> withState(boolean open) {
    return operations.stream()
        .filter(operation -> reasons.containsKey(operation.name()) != open)
        .toList();
  }

  private Route routeOf(Operation operation) {
    return requireNonNull(routes.get(operation.name()));
  }

  /** The variables are numbered, so that routes for the same requests are spelled alike. */
  private static Route route(String method, PathTemplate path) {
    return Route.parse(method + ' ' + path.spelled(i -> "{v" + (i + 1) + '}'));
  }
}
