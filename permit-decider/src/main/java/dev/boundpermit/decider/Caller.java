package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who asks, as you have authenticated them. Only they may report, or use their approvals.
 * Immutable.
 */
public final class Caller {
  final String name;
  final @Nullable String presenterId;
  final Set<String> thumbprints;

  private Caller(String name, @Nullable String presenterId, Set<String> thumbprints) {
    this.name = name;
    this.presenterId = presenterId;
    this.thumbprints = thumbprints;
  }

  /** Returns a caller who may get permits for any presenter. The name goes into the ledger. */
  public static Caller named(String name) {
    return new Caller(Inputs.name("a caller's name", name), null, Set.of());
  }

  /** Returns this caller, with permits for this presenter and these keys alone. */
  public Caller tiedTo(String presenterId, Collection<String> thumbprints) {
    if (thumbprints.isEmpty()) {
      throw new FormatException("a presenter needs at least one thumbprint");
    }
    return new Caller(
        name,
        Inputs.name("the presenter's id", presenterId),
        thumbprints.stream().map(Inputs::thumbprint).collect(Collectors.toUnmodifiableSet()));
  }

  /** Returns this caller, tied to a presenter who has no key. */
  Caller withNoPermits() {
    return new Caller(name, name, Set.of());
  }

  @Override
  public String toString() {
    return "Caller[" + quote(name) + ']';
  }
}
