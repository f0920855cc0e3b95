package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.action.Route;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds an optional limit on a value that no action of its type can have. It would pass every
 * request, as a limit at {@code /discount} does where the value is at {@code /body/discount}.
 */
public final class OptionalLimits {
  private static final List<String> OF_BYTES = List.of("content_type", "sha256", "size");

  private OptionalLimits() {}

  /**
   * Throws a {@link FormatException} that names such a limit.
   *
   * @param withOwnRule the types whose actions are derived in code, and so may have any member
   */
  public static void requireReachable(Trust trust, Set<String> withOwnRule) {
    trust.issuers().values().forEach(issuer -> check(issuer.mayGrant(), trust, withOwnRule));
    trust.rules().forEach(rule -> check(rule.limits(), trust, withOwnRule));
  }

  private static void check(Map<String, List<Limit>> byType, Trust trust, Set<String> withOwnRule) {
    byType.forEach(
        (name, limits) -> {
          ActionType type = requireNonNull(trust.actionTypes().get(name));
          boolean hasAnyMember =
              withOwnRule.contains(name)
                  || type.body() == ActionType.Body.JSON
                  || type.body() == ActionType.Body.FORM;
          if (!hasAnyMember) {
            limits.stream().filter(Limit::isOptional).forEach(limit -> check(limit, type));
          }
        });
  }

  private static void check(Limit limit, ActionType type) {
    String pointer = limit.array().orElse(limit.actionAt());
    Set<String> starts = starts(type);
    if (starts.stream().noneMatch(start -> (pointer + '/').startsWith(start + '/'))) {
      throw new FormatException(
          "the optional limit at "
              + quote(pointer)
              + " would never apply, because an action of "
              + quote(type.name())
              + (starts.isEmpty()
                  ? " has no values"
                  : " has values only at or below " + String.join(", ", starts)));
    }
  }

  /** Returns the pointers at or below which the type's actions have their values. */
  private static Set<String> starts(ActionType type) {
    Set<String> starts = new TreeSet<>();
    List.of(Route.parse(type.route()).variables(), type.query(), type.queryLists(), type.headers())
        .forEach(
            names ->
                names.forEach(
                    name -> starts.add(JsonPointer.empty().appendProperty(name).toString())));
    if (type.body() == ActionType.Body.VALUE) {
      starts.add("/body");
    } else if (type.body() == ActionType.Body.BYTES) {
      OF_BYTES.forEach(name -> starts.add("/body/" + name));
    }
    return starts;
  }
}
