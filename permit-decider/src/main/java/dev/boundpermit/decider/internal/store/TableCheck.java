package dev.boundpermit.decider.internal.store;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerReplay;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Checks that the tables on which decisions depend agree with the ledger's rows. The tables and the
 * ledger's length are read in one statement, so nodes may keep writing during the check.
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
      """
          + LedgerRow.INDEXED_KINDS.stream()
              .map(
                  kind ->
                      "UNION ALL SELECT 'kind', CAST(seq AS TEXT), '', kind FROM boundpermit_ledger WHERE kind = '"
                          + EnumCodes.code(kind)
                          + "'\n")
              .collect(Collectors.joining());

  /** Format version 3 has added this table. */
  private static final String LIMITS =
      "UNION ALL SELECT 'limit', name, period, total || ' until ' || expires_at FROM boundpermit_limit_counter";

  /** Names one stored value. */
  private record Cell(String what, String key, String part) {
    static Cell of(String what) {
      return new Cell(what, "", "");
    }

    static Cell ofRow(String what, long seq) {
      return new Cell(what, Long.toString(seq), "");
    }

    String inWords() {
      return switch (what) {
        case "requests" -> "the number of request ids";
        case "counter", "limit" -> "the counter " + quote(key) + " of " + quote(part);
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

  private final Map<Cell, String> stored = new HashMap<>();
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
                        transaction.formatVersion() < 3 ? TABLES : TABLES + LIMITS,
                        row -> {
                          Cell cell =
                              new Cell(row.getString(1), row.getString(2), row.getString(3));
                          return Map.entry(cell, comparable(cell, row.getString(4)));
                        }))
        .forEach(value -> stored.put(value.getKey(), value.getValue()));
    rows = Long.parseLong(Objects.requireNonNull(stored.remove(Cell.of("rows"))));
  }

  /** Returns how many rows the ledger had when the tables were read. */
  public long rows() {
    return rows;
  }

  /**
   * Says what differs, if anything. The replay must cover exactly the first {@link #rows()} rows,
   * and {@code decisions} is how many of those are decisions.
   */
  public Optional<String> fault(LedgerReplay replay, long decisions) {
    // A purge deletes in batches, so some of its counters may be left.
    stored
        .entrySet()
        .removeIf(
            cell ->
                cell.getKey().what().equals("limit")
                    && isPurged(cell.getValue(), replay.purgedUntil()));
    Map<Cell, String> expected = expected(replay);
    expected.put(Cell.of("requests"), Long.toString(decisions));
    Map<String, String> faults = new TreeMap<>();
    for (Map<Cell, String> side : List.of(stored, expected)) {
      for (Cell cell : side.keySet()) {
        String absent = cell.what().equals("counter") ? "0" : "absent";
        String inTable = stored.getOrDefault(cell, absent);
        String inLedger = expected.getOrDefault(cell, absent);
        // The ledger does not say which of the older permits are status-checked.
        boolean isKnown = !cell.what().equals("revoked") || expected.containsKey(cell);
        if (isKnown && !inTable.equals(inLedger)) {
          faults.put(
              cell.inWords(),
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

  private Map<Cell, String> expected(LedgerReplay replay) {
    Map<Cell, String> values = new HashMap<>();
    values.put(Cell.of("zone"), replay.zone().getId());
    values.put(Cell.of("kill switch"), flag(replay.killSwitch()));
    for (Counter counter : replay.totals().all()) {
      boolean ofLimit = Ceiling.isOfLimit(counter.name());
      values.put(
          new Cell(ofLimit ? "limit" : "counter", counter.name(), counter.period()),
          Amounts.text(counter.total()) + (ofLimit ? " until " + counter.expiresAt() : ""));
    }
    replay.versions().forEach((seq, version) -> values.put(Cell.ofRow("version", seq), version));
    replay.indexedKinds().forEach((seq, kind) -> values.put(Cell.ofRow("kind", seq), kind));
    replay
        .intents()
        .forEach(
            (seq, intent) -> {
              values.put(
                  Cell.ofRow("deadline", seq), Long.toString(intent.deadline().toEpochMilli()));
              values.put(Cell.ofRow("permit", seq), intent.permitDigest());
            });
    replay
        .proposals()
        .forEach(
            (seq, proposal) -> {
              if (!proposal.mayBeMissingFromTable()
                  || proposal.expiry().isAfter(replay.latest())
                  || stored.containsKey(Cell.ofRow("granted", seq))) {
                values.put(Cell.ofRow("granted", seq), flag(proposal.granted()));
                values.put(
                    Cell.ofRow("expiry", seq), Long.toString(proposal.expiry().toEpochMilli()));
              }
            });
    replay
        .statuses()
        .forEach(
            (seq, status) ->
                values.put(
                    new Cell("revoked", seq.toString(), status.type()), flag(status.revoked())));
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

  private static boolean isPurged(String limitCounter, Instant horizon) {
    String expiry = limitCounter.substring(limitCounter.lastIndexOf(' ') + 1);
    return expiry.matches("[0-9]{1,18}") && Long.parseLong(expiry) <= horizon.toEpochMilli();
  }

  private static String comparable(Cell cell, String value) {
    return cell.what().equals("permit") && !value.isEmpty()
        ? IntentRows.permitDigest(value)
        : value;
  }

  private static String flag(boolean isSet) {
    return isSet ? "1" : "0";
  }
}
