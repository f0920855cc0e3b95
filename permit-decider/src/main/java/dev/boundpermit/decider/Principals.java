package dev.boundpermit.decider;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.engine.BearerKey;
import dev.boundpermit.decider.internal.engine.PrincipalOperation;
import dev.boundpermit.decider.internal.engine.PrincipalShortfalls;
import dev.boundpermit.decider.internal.ledger.Credential;
import dev.boundpermit.decider.internal.ledger.PrincipalRecord;
import dev.boundpermit.decider.internal.policy.PrincipalNames;
import dev.boundpermit.decider.internal.store.AccessCheck;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * Adds, changes, removes and authenticates {@linkplain Principal principals}. A change is a row of
 * the ledger, and holds at once on every node. An actor that is a principal must be an admin.
 *
 * <p>If the policies have {@code second_admin}, two admins must make the same call to change a
 * principal who may approve, or will. The first call is recorded, and throws a {@link
 * DeciderException} of the kind {@code AWAITS_SECOND_ADMIN}.
 */
public final class Principals {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final Duration LONGEST_OVERLAP = Duration.ofDays(90);

  private final DeciderStore store;

  private interface Change {
    void make(PrincipalOperation operation) throws SQLException;
  }

  Principals(DeciderStore store) {
    this.store = store;
  }

  /**
   * Adds a principal, and returns its bearer key. Only the key's hash is stored, so it cannot be
   * shown again.
   *
   * @param name at most 100 ASCII letters, digits and signs from {@code ._@+:/-}
   */
  public String add(String name, Principal.Settings settings, Actor by) {
    String key = BearerKey.generate();
    change(
        checkedName(name),
        by,
        operation -> operation.add(settings.data, BearerKey.hash(key).orElseThrow()));
    return key;
  }

  /** Replaces a principal's role, groups and presenter's keys. Its bearer keys keep working. */
  public void change(String name, Principal.Settings settings, Actor by) {
    change(checkedName(name), by, operation -> operation.change(settings.data));
  }

  /**
   * Replaces only the groups of a principal that you have read, so that a role which has changed
   * since then is not put back.
   *
   * @throws DeciderException if it has been removed since
   */
  public void changeGroups(Principal principal, Collection<String> groups, Actor by) {
    SortedSet<String> checked =
        Principal.Settings.of(principal.role()).inGroups(groups).data.groups();
    Credential read = requireNonNull(principal.actor().identity.credential());
    change(principal.name(), by, operation -> operation.changeGroups(read, checked));
  }

  /**
   * Returns a new bearer key for a principal.
   *
   * @param overlap how long its other keys go on working, from zero to 90 days
   */
  public String rotate(String name, Duration overlap, Actor by) {
    if (overlap.isNegative() || overlap.compareTo(LONGEST_OVERLAP) > 0) {
      throw new FormatException(
          "the overlap is from zero to " + LONGEST_OVERLAP.toDays() + " days");
    }
    String key = BearerKey.generate();
    change(
        checkedName(name),
        by,
        operation -> operation.rotate(BearerKey.hash(key).orElseThrow(), overlap));
    return key;
  }

  /**
   * Ends all of a principal's keys. Its unused grants stop counting, and its own open proposals are
   * cancelled. Permits that it already has stay valid until they expire.
   */
  public void remove(String name, Actor by) {
    change(checkedName(name), by, PrincipalOperation::remove);
  }

  /** Returns them all, in the order of their names. */
  public List<Principal> list() {
    return store.read(
        transaction -> {
          List<Principal> all = new ArrayList<>();
          for (PrincipalRecord principal : transaction.principals().all()) {
            all.add(read(transaction, principal, null));
          }
          return all;
        });
  }

  /**
   * Returns a message for each caller, group of approvers or second admin that the policies in
   * force ask for, and that there are too few principals for.
   */
  public List<String> shortfalls() {
    return store.read(
        transaction ->
            new PrincipalShortfalls(transaction.rules(), transaction.principals()).all());
  }

  /** Does what {@link #shortfalls()} does, for policies that are not in force yet. */
  public List<String> shortfalls(PolicySet draft) {
    return store.read(
        transaction -> new PrincipalShortfalls(draft.rules, transaction.principals()).all());
  }

  /** Finds a principal by its name. Act as it only for someone whom you have authenticated. */
  public Optional<Principal> find(String name) {
    return store.read(
        transaction -> {
          PrincipalRecord principal = transaction.principals().find(name).orElse(null);
          return principal == null
              ? Optional.empty()
              : Optional.of(read(transaction, principal, null));
        });
  }

  /**
   * Returns the principal that a {@linkplain Principal#reference reference} is to. It is empty once
   * that principal has been removed, even if its name was added again, or once the key by which it
   * was found has stopped working.
   */
  public Optional<Principal> resume(String reference) {
    String[] parts = reference.split(" ", -1);
    return store.read(
        transaction -> {
          PrincipalRecord principal = transaction.principals().find(parts[0]).orElse(null);
          return parts.length == 3
                  && principal != null
                  && parts[1].equals(Long.toString(principal.added()))
                  && (parts[2].isEmpty()
                      || new AccessCheck(transaction).hasKey(principal, parts[2]))
              ? Optional.of(read(transaction, principal, parts[2].isEmpty() ? null : parts[2]))
              : Optional.empty();
        });
  }

  /**
   * Tells whether a text has the form of a principal's key. For any other, {@link #authenticate}
   * uses no database.
   */
  public static boolean couldBeKey(String text) {
    return BearerKey.hash(text).isPresent();
  }

  /** Returns the principal whose key this is, if the key works now. */
  public Optional<Principal> authenticate(String key) {
    String hash = BearerKey.hash(key).orElse(null);
    if (hash == null) {
      return Optional.empty();
    }
    return store.read(
        transaction -> {
          PrincipalRecord principal = transaction.principals().holderOf(hash).orElse(null);
          return principal != null && new AccessCheck(transaction).hasKey(principal, hash)
              ? Optional.of(read(transaction, principal, hash))
              : Optional.empty();
        });
  }

  /**
   * Returns whose key this was at this node's last call, without using the database. The answer may
   * be out of date, so use it only to choose a queue, or for calls that take its {@link
   * Principal#caller} or {@link Principal#actor}, since those check the key again.
   */
  public Optional<Principal> lastSeenWith(String key) {
    String hash = BearerKey.hash(key).orElse("");
    Instant now = store.clock().instant();
    return store
        .lastPrincipals()
        .holderOf(hash)
        .filter(
            principal ->
                principal.keys().stream()
                    .anyMatch(
                        one ->
                            one.hash().equals(hash)
                                && (one.expiresAt() == null || now.isBefore(one.expiresAt()))))
        .map(principal -> new Principal(principal, principal.keys(), hash));
  }

  static String checkedName(String name) {
    if (Text.lowerAscii(name).startsWith(BearerKey.UNNAMED)) {
      throw new FormatException(
          "a name that starts with "
              + BearerKey.UNNAMED
              + " is kept for keys that are not a principal's");
    }
    return PrincipalNames.require(ArgumentChecks.name("the name", name));
  }

  private static Principal read(
      DeciderTransaction transaction, PrincipalRecord principal, @Nullable String keyHash)
      throws SQLException {
    return new Principal(principal, new AccessCheck(transaction).liveKeys(principal), keyHash);
  }

  private void change(String name, Actor by, Change change) {
    boolean endsAgent =
        by.write(
            store,
            transaction -> {
              long before = transaction.head().count();
              change.make(new PrincipalOperation(transaction, name, by.identity));
              return transaction.principals().hasEndedAsAgent(name, before);
            },
            Role.ADMIN);
    if (endsAgent) {
      recordCancellations(by);
    }
  }

  private void recordCancellations(Actor by) {
    try {
      long last = 0;
      do {
        long after = last;
        last =
            store.write(
                transaction ->
                    new ProposalTable(transaction).recordCancellations(after, by.identity));
      } while (last != 0);
    } catch (DeciderException e) {
      // The change is committed, and has cancelled the proposals by itself.
      LOG.log(
          System.Logger.Level.WARNING,
          "some cancelled proposals get their ledger rows only when they expire: "
              + e.getMessage());
    }
  }
}
