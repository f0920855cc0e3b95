package dev.boundpermit.verifier.internal.action;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds a request's route, in a time that does not grow with the number of routes. Routes are kept
 * in a tree by their {@linkplain LooseSegments loose spelling}, so one walk finds both the route
 * that the request is on and each route that a lenient router could take it for.
 */
public final class RouteTable {
  private static final class Node {
    final Map<String, Node> literals = new HashMap<>();

    /** The segments with a variable, by the text after it. */
    final Map<String, Node> variables = new HashMap<>();

    final Set<Integer> suffixLengths = new TreeSet<>();
    final List<Route> routes = new ArrayList<>(0);
  }

  private final Node root = new Node();
  private int longestLiteral;

  public RouteTable(Collection<Route> routes) {
    routes.forEach(this::add);
  }

  public boolean isEmpty() {
    return root.routes.isEmpty() && root.literals.isEmpty() && root.variables.isEmpty();
  }

  private void add(Route route) {
    Node node = root;
    for (Route.Segment segment : route.segments()) {
      String key = LooseSegments.of(segment.text());
      if (segment.variable() != null) {
        node.suffixLengths.add(key.length());
        node = node.variables.computeIfAbsent(key, unused -> new Node());
      } else if (!segment.text().isEmpty()) {
        longestLiteral = Math.max(longestLiteral, key.length());
        node = node.literals.computeIfAbsent(key, unused -> new Node());
      }
    }
    node.routes.add(route);
  }

  /**
   * Returns the most specific route that a request is on. No two routes may {@linkplain
   * Route#conflictsWith conflict}.
   *
   * @param path the raw segments
   * @throws FormatException if a router could take a variable's value for another route's literal
   */
  public Optional<Route> find(String method, List<String> path) {
    List<Route> candidates = resembling(path);
    Route best = null;
    for (Route route : candidates) {
      if (route.matches(method, path) && (best == null || route.isMoreSpecificSomewhere(best))) {
        best = route;
      }
    }
    if (best == null) {
      return Optional.empty();
    }
    for (Route other : candidates) {
      if (other.serves(method) && other.isMoreSpecificSomewhere(best)) {
        throw new FormatException(
            "the path is on the route " + best + ", but a router could take it for " + other);
      }
    }
    return Optional.of(best);
  }

  /** Returns each route, of any method, whose path some router could take these segments for. */
  public List<Route> resembling(List<String> path) {
    List<Route> found = new ArrayList<>(2);
    boolean hasLastSlash = !path.isEmpty() && path.get(path.size() - 1).isEmpty();
    collect(root, hasLastSlash ? path.subList(0, path.size() - 1) : path, 0, found);
    return found;
  }

  private void collect(Node node, List<String> path, int index, List<Route> found) {
    if (index == path.size()) {
      found.addAll(node.routes);
      return;
    }
    String segment = LooseSegments.of(path.get(index));
    Set<Node> next = new LinkedHashSet<>(4);
    addChildren(node, segment, segment.length(), next);
    if (index == path.size() - 1) {
      // Rails, and Spring before version 6, take search.json for search.
      for (int dot = segment.indexOf('.'); dot >= 0; dot = segment.indexOf('.', dot + 1)) {
        addChildren(node, segment, dot, next);
      }
    }
    for (Node child : next) {
      collect(child, path, index + 1, found);
    }
  }

  /** Adds the children that match the segment up to this end. */
  private void addChildren(Node node, String segment, int end, Set<Node> children) {
    Node literal = end > longestLiteral ? null : node.literals.get(segment.substring(0, end));
    if (literal != null) {
      children.add(literal);
    }
    for (int length : node.suffixLengths) {
      Node variable =
          length > end ? null : node.variables.get(segment.substring(end - length, end));
      if (variable != null) {
        children.add(variable);
      }
    }
  }
}
