package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.Role;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Who the principals are, according to the ledger. No table holds them, so that nobody can become
 * one without a row that says so. Do not let one follow more rows once other threads can see it.
 */
public final class PrincipalDirectory {
  private final Map<String, PrincipalRecord> byName = new HashMap<>();
  private final Map<String, String> namesByKey = new HashMap<>();

  /** See {@link #latestChange}. It includes the names of removed principals. */
  private final Map<String, Long> latestChanges = new HashMap<>();

  /** For each name, the latest row that removed it as an agent or gave it another role. */
  private final Map<String, Long> endsAsAgent = new HashMap<>();

  private ChainHead lastRow = ChainHead.EMPTY;

  public PrincipalDirectory copy() {
    PrincipalDirectory copy = new PrincipalDirectory();
    copy.byName.putAll(byName);
    copy.namesByKey.putAll(namesByKey);
    copy.latestChanges.putAll(latestChanges);
    copy.endsAsAgent.putAll(endsAsAgent);
    copy.lastRow = lastRow;
    return copy;
  }

  /** Applies the next row of the kind {@code principal}. */
  public void follow(LedgerRow row) {
    String name = row.string("name");
    PrincipalRecord before = byName.remove(name);
    if (before != null) {
      before.keys().forEach(key -> namesByKey.remove(key.hash()));
    }
    PrincipalRecord.Event event =
        EnumCodes.constant(PrincipalRecord.Event.class, row.string("event"));
    if (event != PrincipalRecord.Event.REMOVED) {
      List<PrincipalRecord.Key> keys =
          row.objects("keys").stream().map(PrincipalRecord.Key::read).toList();
      byName.put(
          name,
          new PrincipalRecord(
              name,
              PrincipalSettings.recorded(row),
              keys,
              before == null ? row.seq() : before.added(),
              row.seq()));
      keys.forEach(key -> namesByKey.put(key.hash(), name));
    }
    if (!SecondAdminRule.isOwnRotation(event, name, ActorIdentity.recorded(row))) {
      latestChanges.put(name, row.seq());
    }
    if (before != null
        && before.role() == Role.DECIDE
        && find(name).filter(after -> after.role() == Role.DECIDE).isEmpty()) {
      endsAsAgent.put(name, row.seq());
    }
    lastRow = new ChainHead(row.seq(), row.string("hash"));
  }

  /** Returns the number and the hash of the last row that it has followed. */
  public ChainHead lastRow() {
    return lastRow;
  }

  /**
   * Returns the number of the latest row about a name, or 0. Rotating one's own key is left out: an
   * admin can do that alone, and could otherwise void every request to remove them.
   */
  public long latestChange(String name) {
    return latestChanges.getOrDefault(name, 0L);
  }

  /** Tells whether a caller has stopped being an agent after a row, which cancels its proposals. */
  public boolean hasEndedAsAgent(String name, long since) {
    return endsAsAgent.getOrDefault(name, 0L) > since;
  }

  public Optional<PrincipalRecord> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Returns the principal that has a key, even if the key has expired. */
  public Optional<PrincipalRecord> holderOf(String keyHash) {
    return Optional.ofNullable(namesByKey.get(keyHash)).flatMap(this::find);
  }

  /** Returns the principal who wrote an earlier row, unless it has been removed since. */
  public Optional<PrincipalRecord> author(ActorIdentity by, long row) {
    return find(by.name()).filter(principal -> by.isPrincipal() && principal.added() < row);
  }

  /** Returns the groups of the agent with this name. Any other caller has none. */
  public List<String> groupsOfCaller(String name) {
    return find(name)
        .filter(principal -> principal.role() == Role.DECIDE)
        .map(principal -> List.copyOf(principal.settings().groups()))
        .orElse(List.of());
  }

  /** Returns them all, in the order of their names. */
  public List<PrincipalRecord> all() {
    return byName.values().stream().sorted(Comparator.comparing(PrincipalRecord::name)).toList();
  }

  public long admins() {
    return byName.values().stream().filter(principal -> principal.role() == Role.ADMIN).count();
  }
}
