package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.store.AccessCheck;
import dev.boundpermit.decider.internal.store.DeciderStore;

/**
 * Whoever answers a proposal or administers the decider. The ledger records the name, and how it is
 * known. To act as a principal, use {@link Principal#actor}. Immutable.
 */
public final class Actor {
  /** How the decider knows who acts. */
  public enum Kind {
    /**
     * A name was given, and nothing proves it. It can grant a proposal only where no entry of the
     * policy's {@code approval} holds.
     */
    NAMED,
    /**
     * An admin's key was shown, and it is not a principal's. All such keys count as one approver,
     * who is in no group.
     */
    ADMIN_KEY,
    /** It is a {@link Principal}. */
    PRINCIPAL;

    /** Returns its name on the wire, such as {@code admin_key}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  final ActorIdentity identity;

  Actor(ActorIdentity identity) {
    this.identity = identity;
  }

  /** Returns an actor with a name that nothing proves. It is never the principal of that name. */
  public static Actor named(String name) {
    return new Actor(ActorIdentity.named(ArgumentChecks.name("the name", name)));
  }

  /**
   * Returns the holder of an admin's key that you have checked, named by {@link Decider#nameOfKey}.
   */
  public static Actor adminKey(String name) {
    return new Actor(
        new ActorIdentity(Kind.ADMIN_KEY, ArgumentChecks.name("the name", name), null));
  }

  /** Returns the name that goes into the ledger. */
  public String name() {
    return identity.name();
  }

  /** Returns how the name is known. */
  public Kind kind() {
    return identity.kind();
  }

  /** Runs a write, if this actor has one of the roles or is not a principal. */
  @CanIgnoreReturnValue
  <T> T write(DeciderStore store, DeciderStore.TransactionOperation<T> work, Role... roles) {
    return store.write(
        transaction -> {
          new AccessCheck(transaction).require(identity, roles);
          return work.run(transaction);
        });
  }

  @Override
  public String toString() {
    return "Actor[" + kind().code() + ' ' + quote(name()) + ']';
  }
}
