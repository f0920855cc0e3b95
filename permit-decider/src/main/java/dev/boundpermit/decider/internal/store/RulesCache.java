package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps the rules in force and a few earlier versions. A version is the digest of its rules, so
 * nothing here goes out of date. Thread-safe.
 */
final class RulesCache {
  /** Each reader of the ledger goes through it in order, and so needs one at a time. */
  private static final int MOST_EARLIER = 4;

  private volatile Rules inForce = Rules.NONE;
  private volatile List<Rules> earlier = List.of();

  Rules lastInForce() {
    return inForce;
  }

  Rules inForce(DeciderTransaction transaction, String version) throws SQLException {
    Rules known = inForce;
    if (!known.version().equals(version)) {
      known = new PolicyVersionTable(transaction).load(version);
      inForce = known;
    }
    return known;
  }

  Optional<Rules> cached(String version) {
    return Stream.concat(Stream.of(inForce, Rules.NONE), earlier.stream())
        .filter(known -> known.version().equals(version))
        .findFirst();
  }

  Rules earlier(DeciderTransaction transaction, String version) throws SQLException {
    Optional<Rules> known = cached(version);
    if (known.isPresent()) {
      return known.get();
    }
    Rules loaded = new PolicyVersionTable(transaction).load(version);
    earlier = Stream.concat(Stream.of(loaded), earlier.stream()).limit(MOST_EARLIER).toList();
    return loaded;
  }
}
