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
  final boolean isGateway;

  private Caller(
      String name, @Nullable String presenterId, Set<String> thumbprints, boolean isGateway) {
    this.isGateway = isGateway;
    this.name = name;
    this.presenterId = presenterId;
    this.thumbprints = thumbprints;
  }

  /** Returns a caller. Its name goes into the ledger, and is the subject of its permits. */
  public static Caller named(String name) {
    return new Caller(Inputs.name("a caller's name", name), null, Set.of(), false);
  }

  /**
   * Returns this caller as a gateway, which asks on behalf of others and may name any presenter as
   * a permit's subject.
   *
   * @throws IllegalStateException if it is tied to one presenter
   */
  public Caller asGateway() {
    if (presenterId != null) {
      throw new IllegalStateException("a caller that is tied to a presenter cannot be a gateway");
    }
    return new Caller(name, null, Set.of(), true);
  }

  /** Returns this caller, with permits for this presenter and these keys alone. */
  public Caller tiedTo(String presenterId, Collection<String> thumbprints) {
    if (thumbprints.isEmpty()) {
      throw new FormatException("a presenter needs at least one thumbprint");
    }
    return new Caller(
        name,
        Inputs.name("the presenter's id", presenterId),
        thumbprints.stream().map(Inputs::thumbprint).collect(Collectors.toUnmodifiableSet()),
        false);
  }

  /** Returns this caller, tied to a presenter who has no key. */
  Caller withNoPermits() {
    return new Caller(name, name, Set.of(), false);
  }

  @Override
  public String toString() {
    return "Caller[" + quote(name) + ']';
  }
}
