package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.CallerIdentity;
import java.util.Collection;
import java.util.stream.Collectors;

/**
 * Who asks, as you have authenticated them. Only they may report, or use their approvals.
 * Immutable.
 */
public final class Caller {
  final CallerIdentity identity;

  private Caller(CallerIdentity identity) {
    this.identity = identity;
  }

  /** Returns a caller. Its name goes into the ledger, and is the subject of its permits. */
  public static Caller named(String name) {
    return new Caller(CallerIdentity.named(name));
  }

  /**
   * Returns this caller as a gateway, which asks on behalf of others and may name any presenter as
   * a permit's subject.
   *
   * @throws IllegalStateException if it is tied to one presenter
   */
  public Caller asGateway() {
    if (identity.presenterId() != null) {
      throw new IllegalStateException("a caller that is tied to a presenter cannot be a gateway");
    }
    return new Caller(identity.asGateway());
  }

  /** Returns this caller, with permits for this presenter and these keys alone. */
  public Caller tiedTo(String presenterId, Collection<String> thumbprints) {
    if (thumbprints.isEmpty()) {
      throw new FormatException("a presenter needs at least one thumbprint");
    }
    return new Caller(
        new CallerIdentity(
            identity.name(),
            ArgumentChecks.name("the presenter's id", presenterId),
            thumbprints.stream()
                .map(ArgumentChecks::thumbprint)
                .collect(Collectors.toUnmodifiableSet()),
            false));
  }

  @Override
  public String toString() {
    return "Caller[" + quote(identity.name()) + ']';
  }
}
