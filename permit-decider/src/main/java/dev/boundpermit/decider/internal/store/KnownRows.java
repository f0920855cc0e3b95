package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.Counter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction that holds the lock knows without asking the database. No other node can
 * change it meanwhile. A key that is missing here is simply not known, and an empty value is known
 * to be absent. Not thread-safe.
 */
final class KnownRows {
  /** All the entries of one rolling counter whose periods are after one and up to another. */
  record Entries(String after, String through, NavigableMap<String, Counter> byPeriod) {
    /** Returns the first of these entries, or empty if not all of that range is known. */
    Optional<List<Counter>> between(String from, String to, int most) {
      if (from.compareTo(to) >= 0) {
        return Optional.of(List.of());
      }
      return from.compareTo(after) < 0 || to.compareTo(through) > 0
          ? Optional.empty()
          : Optional.of(
              byPeriod.subMap(from, false, to, true).values().stream().limit(most).toList());
    }
  }

  @Nullable DeciderState state;
  final Map<String, Optional<RequestTable.KnownRequest>> requests = new HashMap<>();

  /** The {@linkplain RequestTable#startOf starts} that no request's id has. */
  final Set<String> unusedStarts = new HashSet<>();

  final Map<List<String>, Optional<Counter>> counters = new HashMap<>();
  final Map<String, Entries> entries = new HashMap<>();
  final Map<Long, Optional<IntentTable.Pending>> intents = new HashMap<>();

  /** By row number. The ledger only grows, so these stay true. */
  final Map<Long, String> lines = new HashMap<>();

  final Map<Long, String> hashes = new HashMap<>();

  /** Forgets all that a statement could have changed. */
  void forgetTables() {
    state = null;
    requests.clear();
    unusedStarts.clear();
    counters.clear();
    entries.clear();
    intents.clear();
  }
}
