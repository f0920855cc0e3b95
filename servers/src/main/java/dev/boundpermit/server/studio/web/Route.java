package dev.boundpermit.server.studio.web;

import dev.boundpermit.decider.Role;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A method and a path, and who may use them. In the path, {@code {id}} stands for a number.
 *
 * @param roles those of which a person must have one, or null if nobody need be signed in
 */
public record Route(
    String method, String path, @Nullable Set<Role> roles, Function<Visit, Reply> handler) {
  public static final Set<Role> PEOPLE = Set.of(Role.APPROVE, Role.AUDIT, Role.ADMIN);
  public static final Set<Role> APPROVERS = Set.of(Role.APPROVE, Role.ADMIN);
  public static final Set<Role> AUDITORS = Set.of(Role.AUDIT, Role.ADMIN);
  public static final Set<Role> ADMINS = Set.of(Role.ADMIN);

  public static Route get(String path, Set<Role> roles, Function<Visit, Reply> handler) {
    return new Route("GET", path, roles, handler);
  }

  public static Route post(String path, Set<Role> roles, Function<Visit, Reply> handler) {
    return new Route("POST", path, roles, handler);
  }

  /** Returns a route that needs no sign-in. */
  public static Route open(String method, String path, Function<Visit, Reply> handler) {
    return new Route(method, path, null, handler);
  }
}
