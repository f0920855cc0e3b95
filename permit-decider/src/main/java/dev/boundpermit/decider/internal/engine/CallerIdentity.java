package dev.boundpermit.decider.internal.engine;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Caller}: who asks, and for whom they may get permits.
 *
 * @param presenterId the only presenter that the caller may get permits for, or null if the caller
 *     is not tied to one
 * @param thumbprints the keys of that presenter
 * @param isGateway whether the caller may name any presenter
 */
public record CallerIdentity(
    String name, @Nullable String presenterId, Set<String> thumbprints, boolean isGateway) {
  public static CallerIdentity named(String name) {
    return new CallerIdentity(ArgumentChecks.name("a caller's name", name), null, Set.of(), false);
  }

  public CallerIdentity asGateway() {
    return new CallerIdentity(name, null, Set.of(), true);
  }

  /**
   * Returns a copy of this caller that can get no permit, because it is tied to a presenter with no
   * keys.
   */
  CallerIdentity withNoPermits() {
    return new CallerIdentity(name, name, Set.of(), false);
  }
}
