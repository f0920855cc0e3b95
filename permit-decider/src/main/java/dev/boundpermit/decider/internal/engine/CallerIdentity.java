package dev.boundpermit.decider.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.Credential;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import dev.boundpermit.decider.internal.store.AccessCheck;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Caller}: who asks, and for whom they may get permits.
 *
 * @param presenterId the only presenter that the caller may get permits for, or null if the caller
 *     is not tied to one
 * @param thumbprints the keys of that presenter
 * @param isGateway whether the caller may name any presenter
 * @param credential null unless the caller was authenticated as a principal
 */
public record CallerIdentity(
    String name,
    @Nullable String presenterId,
    Set<String> thumbprints,
    boolean isGateway,
    @Nullable Credential credential) {
  public static CallerIdentity named(String name) {
    return new CallerIdentity(
        ArgumentChecks.name("a caller's name", name), null, Set.of(), false, null);
  }

  public static CallerIdentity of(PrincipalRecord principal, @Nullable Credential credential) {
    Set<String> thumbprints = Set.copyOf(principal.settings().thumbprints());
    return new CallerIdentity(
        principal.name(),
        thumbprints.isEmpty() ? null : principal.name(),
        thumbprints,
        false,
        credential);
  }

  /**
   * Returns this caller as the ledger has it now, and throws if it is a principal that may no
   * longer ask. A principal's tie to a presenter holds however its name was given.
   */
  @CanIgnoreReturnValue
  public CallerIdentity current(DeciderTransaction transaction) throws SQLException {
    if (credential != null) {
      return of(new AccessCheck(transaction).principal(name, credential, Role.DECIDE), credential);
    }
    return transaction
        .principals()
        .find(name)
        .filter(principal -> !principal.settings().thumbprints().isEmpty())
        .map(principal -> of(principal, null))
        .orElse(this);
  }

  /** Returns it as the author of a row. */
  public ActorIdentity asActor() {
    return new ActorIdentity(
        credential == null ? Actor.Kind.NAMED : Actor.Kind.PRINCIPAL, name, credential);
  }

  public CallerIdentity asGateway() {
    return new CallerIdentity(name, null, Set.of(), true, null);
  }

  /**
   * Returns a copy of this caller that can get no permit, because it is tied to a presenter with no
   * keys.
   */
  CallerIdentity withNoPermits() {
    return new CallerIdentity(name, name, Set.of(), false, null);
  }
}
