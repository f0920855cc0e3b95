package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.CallerIdentity;
import java.util.Collection;
import java.util.stream.Collectors;

/**
 * The party that asks for a decision. Authenticate it yourself before you name it here. Only the
 * same caller may report the action's outcome, or use an approval that it proposed. Immutable.
 */
public final class Caller {
  final CallerIdentity identity;

  Caller(CallerIdentity identity) {
    this.identity = identity;
  }

  /**
   * Returns a caller. Its name goes into the ledger, and is the subject of its permits. If a {@link
   * Principal} with the role {@code decide} has this name, the caller is in that principal's
   * groups.
   */
  public static Caller named(String name) {
    return new Caller(CallerIdentity.named(name));
  }

  /**
   * Returns this caller as a gateway, which asks on behalf of others and may name any presenter as
   * a permit's subject.
   *
   * @throws IllegalStateException if it is tied to one presenter, or is a {@linkplain
   *     Principal#caller principal's}
   */
  public Caller asGateway() {
    requireNoPrincipal();
    if (identity.presenterId() != null) {
      throw new IllegalStateException("a caller that is tied to a presenter cannot be a gateway");
    }
    return new Caller(identity.asGateway());
  }

  /**
   * Returns a copy of this caller that can get permits only for one presenter and its keys. The
   * presenter is the agent that shows the permit to the recipient.
   *
   * @throws IllegalStateException if it is a {@linkplain Principal#caller principal's}
   */
  public Caller tiedTo(String presenterId, Collection<String> thumbprints) {
    requireNoPrincipal();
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
            false,
            null));
  }

  @Override
  public String toString() {
    return "Caller[" + quote(identity.name()) + ']';
  }

  private void requireNoPrincipal() {
    if (identity.credential() != null) {
      throw new IllegalStateException("a principal gets permits for itself alone");
    }
  }
}
