package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shape that a rule expects its parameters to have. A value in another shape, or under a name
 * that a service might read as the expected one, would escape the rule and might still be used by
 * the service.
 */
final class ParameterTree {
  private final List<String> path;
  private final Map<String, ParameterTree> children = new HashMap<>();
  private boolean inBounds;
  private TwinNames named = new TwinNames(List.of());

  private ParameterTree(List<String> path) {
    this.path = path;
  }

  /**
   * Builds the shape from the parameters that a rule names.
   *
   * @param bounded the parameters that the bounds name
   * @param matched the parameters that the other settings read, which is not enough for {@code
   *     strict_params} to allow them
   */
  static ParameterTree of(Collection<Parameter> bounded, Collection<Parameter> matched) {
    ParameterTree root = new ParameterTree(List.of());
    bounded.forEach(parameter -> root.add(parameter, true));
    matched.forEach(parameter -> root.add(parameter, false));
    root.indexNames();
    return root;
  }

  private void indexNames() {
    named = new TwinNames(children.keySet());
    children.values().forEach(ParameterTree::indexNames);
  }

  /** Tells whether {@code strict_params} lets an action have this parameter. */
  boolean admits(Parameter parameter) {
    ParameterTree node = this;
    for (String step : parameter.path()) {
      if (node.excludes(step)) {
        return false;
      }
      node = node.children.get(step);
      if (node == null) {
        return true;
      }
    }
    return true;
  }

  /** Says why a value does not have this shape, if it does not. */
  Optional<String> fault(@Nullable Object value, boolean strict) {
    if (value == null || (children.isEmpty() && !path.isEmpty())) {
      return Optional.empty();
    }
    Map<?, ?> members;
    if (value instanceof Map<?, ?> object) {
      members = object;
    } else if (value instanceof List<?> elements && isList()) {
      members = byIndex(elements);
    } else {
      return Bounds.about(Parameter.at(path), "must be " + (isList() ? "a list" : "an object"));
    }

    for (Map.Entry<?, ?> member : members.entrySet()) {
      Optional<String> fault = fault((String) member.getKey(), member.getValue(), strict);
      if (fault.isPresent()) {
        return fault;
      }
    }
    return Optional.empty();
  }

  private Optional<String> fault(String name, @Nullable Object value, boolean strict) {
    if (strict && excludes(name)) {
      return Bounds.about(Parameter.at(pathTo(name)), "is not one that the bounds name");
    }
    ParameterTree child = children.get(name);
    return child != null
        ? child.fault(value, strict)
        : named
            .find(name)
            .flatMap(
                twin ->
                    Bounds.about(
                        Parameter.at(pathTo(name)),
                        "could be read as " + quote(twin) + ", and must be spelled that way"));
  }

  /**
   * Tells whether {@code strict_params} forbids a member. It applies at the top level, and in any
   * object of which the bounds name a member.
   */
  private boolean excludes(String name) {
    ParameterTree child = children.get(name);
    return (child == null || !child.inBounds)
        && (path.isEmpty() || children.values().stream().anyMatch(other -> other.inBounds));
  }

  private boolean isList() {
    return children.keySet().stream().allMatch(Parameter::isIndex);
  }

  private void add(Parameter parameter, boolean bounded) {
    ParameterTree node = this;
    for (String step : parameter.path()) {
      List<String> inner = node.pathTo(step);
      node = node.children.computeIfAbsent(step, unused -> new ParameterTree(inner));
      node.inBounds |= bounded;
    }
  }

  private List<String> pathTo(String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }

  private static Map<String, @Nullable Object> byIndex(List<?> elements) {
    Map<String, @Nullable Object> members = new HashMap<>();
    IntStream.range(0, elements.size())
        .forEach(i -> members.put(Integer.toString(i), elements.get(i)));
    return members;
  }
}
