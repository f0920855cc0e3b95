package dev.boundpermit.decider.internal.store;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerReplay;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Holds the tables that decisions depend on to what the ledger's rows add up to. The tables are
 * read in one statement, together with the ledger's length, so nodes may go on writing meanwhile.
 */
public final class TableCheck {
  private static final String TABLES =
      """
      SELECT 'rows', '', '', CAST(coalesce(max(seq), 0) AS TEXT) FROM boundpermit_ledger
      UNION ALL SELECT 'requests', '', '', CAST(count(*) AS TEXT) FROM boundpermit_request
      UNION ALL SELECT 'zone', '', '', zone FROM boundpermit_decider
      UNION ALL SELECT 'kill switch', '', '', CAST(kill_switch AS TEXT) FROM boundpermit_decider
      UNION ALL SELECT 'counter', name, period, total FROM boundpermit_counter
      UNION ALL SELECT 'version', CAST(seq AS TEXT), '', version FROM boundpermit_version
      UNION ALL SELECT 'deadline', CAST(seq AS TEXT), '', CAST(deadline AS TEXT) FROM boundpermit_intent
      UNION ALL SELECT 'permit', CAST(seq AS TEXT), '', permit FROM boundpermit_intent
      UNION ALL SELECT 'granted', CAST(seq AS TEXT), '', CAST(granted AS TEXT) FROM boundpermit_approval
      UNION ALL SELECT 'expiry', CAST(seq AS TEXT), '', CAST(expires_at AS TEXT) FROM boundpermit_approval
      UNION ALL SELECT 'revoked', CAST(seq AS TEXT), action_type, CAST(revoked AS TEXT) FROM boundpermit_status
      UNION ALL SELECT 'kind', CAST(seq AS TEXT), '', kind FROM boundpermit_ledger WHERE kind = 'zone'
      UNION ALL SELECT 'kind', CAST(seq AS TEXT), '', kind FROM boundpermit_ledger WHERE kind = 'clock_step'""";

  /** Names one stored value. */
  private record Place(String what, String key, String part) {
    static Place of(String what) {
      return new Place(what, "", "");
    }

    static Place ofRow(String what, long seq) {
      return new Place(what, Long.toString(seq), "");
    }

    String inWords() {
      return switch (what) {
        case "requests" -> "the number of request ids";
        case "counter" -> "the counter " + quote(key) + " of " + quote(part);
        case "version" -> "the policy version of row " + key;
        case "deadline", "permit" -> "the " + what + " of intent " + key;
        case "granted" -> "the granted flag of approval " + key;
        case "expiry" -> "the expiry of approval " + key;
        case "revoked" -> "the revoked flag of intent " + key;
        case "kind" -> "the kind of row " + key;
        default -> "the " + what;
      };
    }
  }

  private final Map<Place, String> stored = new HashMap<>();
  private final DeciderStore store;
  private final long rows;

  public TableCheck(DeciderStore store) {
    this.store = store;
    store
        .read(
            transaction ->
                transaction
                    .sql()
                    .list(
                        TABLES,
                        row -> {
                          Place place =
                              new Place(row.getString(1), row.getString(2), row.getString(3));
                          return Map.entry(place, comparable(place, row.getString(4)));
                        }))
        .forEach(value -> stored.put(value.getKey(), value.getValue()));
    rows = Long.parseLong(Objects.requireNonNull(stored.remove(Place.of("rows"))));
  }

  /** Returns how many rows the ledger had when the tables were read. */
  public long rows() {
    return rows;
  }

  /** Says what differs, given a replay of exactly those rows, of which so many are decisions. */
  public Optional<String> fault(LedgerReplay replay, long decisions) {
    Map<Place, String> expected = expected(replay);
    expected.put(Place.of("requests"), Long.toString(decisions));
    Map<String, String> faults = new TreeMap<>();
    for (Map<Place, String> side : List.of(stored, expected)) {
      for (Place place : side.keySet()) {
        String absent = place.what().equals("counter") ? "0" : "absent";
        String inTable = stored.getOrDefault(place, absent);
        String inLedger = expected.getOrDefault(place, absent);
        // The ledger does not say which of the older permits are status-checked.
        boolean isKnown = !place.what().equals("revoked") || expected.containsKey(place);
        if (isKnown && !inTable.equals(inLedger)) {
          faults.put(
              place.inWords(),
              " is " + quote(inTable) + " in its table, and " + quote(inLedger) + " by the rows");
        }
      }
    }
    return faults.entrySet().stream()
        .findFirst()
        .map(
            first ->
                first.getKey()
                    + first.getValue()
                    + (faults.size() > 1 ? " (and " + (faults.size() - 1) + " more)" : ""))
        .or(() -> store.read(transaction -> snapshotFault(transaction, replay)));
  }

  private Map<Place, String> expected(LedgerReplay replay) {
    Map<Place, String> values = new HashMap<>();
    values.put(Place.of("zone"), replay.zone().getId());
    values.put(Place.of("kill switch"), flag(replay.killSwitch()));
    replay
        .totals()
        .all()
        .forEach(
            (key, total) ->
                values.put(new Place("counter", key.name(), key.period()), Amounts.text(total)));
    replay.versions().forEach((seq, version) -> values.put(Place.ofRow("version", seq), version));
    replay.indexedKinds().forEach((seq, kind) -> values.put(Place.ofRow("kind", seq), kind));
    replay
        .intents()
        .forEach(
            (seq, intent) -> {
              values.put(
                  Place.ofRow("deadline", seq), Long.toString(intent.deadline().toEpochMilli()));
              values.put(Place.ofRow("permit", seq), intent.permitDigest());
            });
    replay
        .proposals()
        .forEach(
            (seq, proposal) -> {
              if (!proposal.mayBeUnlisted()
                  || proposal.expiry().isAfter(replay.latest())
                  || stored.containsKey(Place.ofRow("granted", seq))) {
                values.put(Place.ofRow("granted", seq), flag(proposal.granted()));
                values.put(
                    Place.ofRow("expiry", seq), Long.toString(proposal.expiry().toEpochMilli()));
              }
            });
    replay
        .statuses()
        .forEach(
            (seq, status) ->
                values.put(
                    new Place("revoked", seq.toString(), status.type()), flag(status.revoked())));
    return values;
  }

  private static Optional<String> snapshotFault(DeciderTransaction transaction, LedgerReplay replay)
      throws SQLException {
    for (long seq : new TreeSet<>(replay.versions().keySet())) {
      Optional<String> digest =
          transaction
              .sql()
              .first(
                  "SELECT snapshot FROM boundpermit_version WHERE seq = ?",
                  row -> HexFormat.of().formatHex(Digests.sha256(row.getString(1).getBytes(UTF_8))),
                  seq);
      if (!digest.equals(Optional.ofNullable(replay.versions().get(seq)))) {
        return Optional.of("the stored snapshot is not the one that row " + seq + " ratified");
      }
    }
    return Optional.empty();
  }

  private static String comparable(Place place, String value) {
    return place.what().equals("permit") && !value.isEmpty()
        ? IntentRows.permitDigest(value)
        : value;
  }

  private static String flag(boolean isSet) {
    return isSet ? "1" : "0";
  }
}
