package dev.boundpermit.decider.internal.ledger;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Rebuilds the decider's state from the ledger alone, and checks that each decision is consistent
 * with the rows before it. A signature shows only that the decider wrote a row. This check also
 * finds a row that the decider wrote because someone had tampered with its other tables.
 */
public final class LedgerReplay {
  /** An intent with no result. Its digest is empty if it has no permit. */
  public record OpenIntent(Instant deadline, String permitDigest) {}

  /** A recent status-checked permit. */
  public record Status(String type, boolean revoked) {}

  private final InMemorySpending totals = new InMemorySpending();
  private final ProposalReplay proposals = new ProposalReplay();
  private final AdminReplay admins = new AdminReplay();
  private final Map<Long, OpenIntent> intents = new HashMap<>();
  private final NavigableMap<Long, Status> statuses = new TreeMap<>();
  private final Map<Long, String> versions = new HashMap<>();

  /** The kind of each row that is one of {@link LedgerRow#INDEXED_KINDS}. */
  private final Map<Long, String> indexedKinds = new HashMap<>();

  /** One bit for each row: set for an intent whose money is not released. */
  private final BitSet held = new BitSet();

  /** One bit for each row: set for an intent that is reported as a success. */
  private final BitSet succeeded = new BitSet();

  /** The latest undo of each intent that has one. */
  private final Map<Long, Long> undos = new HashMap<>();

  private ZoneId zone = ZoneOffset.UTC;
  private boolean killSwitch;
  private Instant latest = Instant.MIN;
  private Instant lastClockStep = Instant.MIN;
  private Instant purgedUntil = Instant.EPOCH;

  /**
   * Applies the next row.
   *
   * @throws FormatException if it is not consistent with the rows before it
   */
  void follow(LedgerRow row) {
    Instant at = row.createdAt();
    latest = at.isAfter(latest) ? at : latest;
    statuses.headMap(row.seq() - IntentRows.RECENT_ROWS, true).clear();
    LedgerRow.Kind kind = EnumCodes.constant(LedgerRow.Kind.class, row.string("kind"));
    if (LedgerRow.INDEXED_KINDS.contains(kind)) {
      indexedKinds.put(row.seq(), row.string("kind"));
    }
    try {
      switch (kind) {
        case DECISION -> decision(row);
        case EXEC_INTENT -> {
          decision(row);
          permission(row);
        }
        case EXEC_RESULT -> result(row);
        case RESERVATION_SETTLED -> intents.remove(row.number("parent_id"));
        case RESERVATION_RELEASED -> release(row);
        case APPROVAL -> proposals.event(row);
        case KILL_SWITCH -> {
          killSwitch = row.fields().flag("engaged");
          statuses.replaceAll(
              (seq, status) -> new Status(status.type(), status.revoked() || killSwitch));
        }
        case RATIFICATION -> ratification(row);
        case ZONE -> {
          ZoneChange change = ZoneChange.recorded(row, zone);
          change.carry(totals);
          zone = change.to();
        }
        case CLOCK_STEP -> lastClockStep = at;
        case PURGE -> purge(row);
        case PRINCIPAL -> admins.principal(row);
        case CHANGE_REQUEST -> admins.request(row);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("totals in memory cannot fail", e);
    }
  }

  public InMemorySpending totals() {
    return totals;
  }

  /** Returns the time by which a counter must have expired to be purged. */
  public Instant purgedUntil() {
    return purgedUntil;
  }

  public Map<Long, ProposalReplay.OpenProposal> proposals() {
    return proposals.open();
  }

  public Map<Long, OpenIntent> intents() {
    return Collections.unmodifiableMap(intents);
  }

  public Map<Long, Status> statuses() {
    return Collections.unmodifiableMap(statuses);
  }

  public Map<Long, String> versions() {
    return Collections.unmodifiableMap(versions);
  }

  public Map<Long, String> indexedKinds() {
    return Collections.unmodifiableMap(indexedKinds);
  }

  public ZoneId zone() {
    return zone;
  }

  public boolean killSwitch() {
    return killSwitch;
  }

  public Instant latest() {
    return latest;
  }

  private void decision(LedgerRow row) {
    if (row.has("kill_switch") != killSwitch) {
      throw new FormatException(
          "it was decided as if the kill switch were "
              + (killSwitch ? "off, and the ledger has it on" : "on, and the ledger has it off"));
    }
    if (!row.strings("groups").equals(admins.principals.groupsOfCaller(row.caller()))) {
      throw new FormatException(
          "it was decided with other groups than the ledger gives its caller");
    }
    proposals.decision(row, admins.principals);
  }

  private void purge(LedgerRow row) {
    purgedUntil = row.fields().instant("expired_by");
    if (purgedUntil.isAfter(row.createdAt())) {
      throw new FormatException("it purges counters that have not expired");
    }
    totals.purge(purgedUntil);
  }

  private void permission(LedgerRow row) throws SQLException {
    List<ReservedAmount> reserved = ReservedAmount.of(row, "held");
    if (!row.isFirstFormat()) {
      requireCounters(row, reserved);
    }
    if (row.has("undo_of")) {
      undo(row);
    }
    totals.reserve(reserved);
    held.set(Math.toIntExact(row.seq()));
    intents.put(
        row.seq(),
        new OpenIntent(
            row.createdAt().plus(IntentRows.REPORT_TIMEOUT),
            row.optional("permit_digest").orElse("")));
    if (row.has("status_checked")) {
      statuses.put(row.seq(), new Status(row.string("action_type"), false));
    }
  }

  private void requireCounters(LedgerRow row, List<ReservedAmount> reserved) throws SQLException {
    if (!row.string("zone").equals(zone.getId())) {
      throw new FormatException(
          "it was decided in the zone "
              + quote(row.string("zone"))
              + ", and the ledger's is "
              + quote(zone.getId()));
    }
    List<String> consumed = row.fields().strings("consumed");
    if (consumed.size() != reserved.size()) {
      throw row.fields().wrong("consumed", "as long as held");
    }
    for (int i = 0; i < reserved.size(); i++) {
      BigDecimal total = totals.consumed(reserved.get(i), lastClockStep);
      if (!Amounts.text(total).equals(consumed.get(i))) {
        throw new FormatException(
            "it was decided with the counter "
                + quote(reserved.get(i).name())
                + " at "
                + quote(consumed.get(i))
                + ", and the rows before it add up to "
                + Amounts.text(total));
      }
    }
  }

  /** An undo may be tried again only after its release has shown that it had no effect. */
  private void undo(LedgerRow row) {
    long intent = row.number("undo_of");
    Long earlier = undos.put(intent, row.seq());
    if (!isSet(succeeded, intent) || (earlier != null && isSet(held, earlier))) {
      throw new FormatException(
          "it undoes row " + intent + ", which is not reported as a success or was undone before");
    }
  }

  private void result(LedgerRow row) {
    long intent = row.number("parent_id");
    intents.remove(intent);
    if (isSet(held, intent) && row.string("outcome").equals(Report.Outcome.SUCCESS.code())) {
      succeeded.set((int) intent);
    }
  }

  private static boolean isSet(BitSet rows, long seq) {
    return seq < rows.length() && rows.get((int) seq);
  }

  private void release(LedgerRow row) throws SQLException {
    long intent = row.number("parent_id");
    if (isSet(succeeded, intent)) {
      throw new FormatException(
          "it releases the money of row " + intent + ", which is reported as a success");
    } else if (!isSet(held, intent)) {
      throw new FormatException(
          "it releases the money of row " + intent + ", which holds none or was released before");
    }
    held.clear((int) intent);
    totals.release(ReservedAmount.of(row, "released"));
    statuses.computeIfPresent(intent, (seq, status) -> new Status(status.type(), true));
  }

  private void ratification(LedgerRow row) {
    admins.ratification(row);
    versions.put(row.seq(), row.string("policy_version"));
    List<String> changed = row.isFirstFormat() ? List.of() : row.fields().strings("changed_types");
    statuses.replaceAll(
        (seq, status) ->
            new Status(status.type(), status.revoked() || changed.contains(status.type())));
  }
}
