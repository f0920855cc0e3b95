package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.Credential;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks, inside the call's own transaction, that a principal still exists, still has its key, and
 * has a role that allows the call. A removal therefore also stops the calls that were waiting.
 */
public record AccessCheck(DeciderTransaction transaction) {
  /** Checks an actor. A typed name and an admin key have no role to check. */
  public void require(ActorIdentity actor, Role... roles) throws SQLException {
    if (actor.credential() != null) {
      principal(actor.name(), actor.credential(), roles);
    }
  }

  @CanIgnoreReturnValue
  public PrincipalRecord principal(String name, Credential credential, Role... roles)
      throws SQLException {
    PrincipalRecord principal =
        transaction
            .principals()
            .find(name)
            .filter(found -> found.added() == credential.added())
            .orElse(null);
    if (principal == null) {
      throw DeciderFailure.forbidden("the principal " + name + " has been removed");
    } else if (credential.keyHash() != null && !hasKey(principal, credential.keyHash())) {
      throw DeciderFailure.forbidden("this key of " + name + " has been replaced");
    } else if (!List.of(roles).contains(principal.role())) {
      throw DeciderFailure.forbidden(
          name
              + " has the role "
              + principal.role().code()
              + ", and this takes "
              + Stream.of(roles).map(Role::code).collect(Collectors.joining(" or ")));
    }
    return principal;
  }

  public boolean hasKey(PrincipalRecord principal, String keyHash) throws SQLException {
    for (PrincipalRecord.Key key : principal.keys()) {
      if (key.hash().equals(keyHash)) {
        return isLive(principal, key);
      }
    }
    return false;
  }

  /** Returns the keys that work now. */
  public List<PrincipalRecord.Key> liveKeys(PrincipalRecord principal) throws SQLException {
    List<PrincipalRecord.Key> live = new ArrayList<>();
    for (PrincipalRecord.Key key : principal.keys()) {
      if (isLive(principal, key)) {
        live.add(key);
      }
    }
    return live;
  }

  /** A key that has expired stays expired if the clock steps back. */
  private boolean isLive(PrincipalRecord principal, PrincipalRecord.Key key) throws SQLException {
    return key.expiresAt() == null
        || ClockStep.latestSince(transaction, principal.changed()).isBefore(key.expiresAt());
  }
}
