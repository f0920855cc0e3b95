package dev.boundpermit.decider.internal.ledger;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Rule;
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
  /**
   * A proposal that no row has ended.
   *
   * @param mayBeMissingFromTable true in format version 1, which removed an expired proposal from
   *     its table without writing a row
   */
  public record OpenProposal(
      String fingerprint, Instant expiry, boolean granted, boolean mayBeMissingFromTable) {}

  /** An intent with no result. Its digest is empty if it has no permit. */
  public record OpenIntent(Instant deadline, String permitDigest) {}

  /** A recent status-checked permit. */
  public record Status(String type, boolean revoked) {}

  private final InMemorySpending totals = new InMemorySpending();
  private final Map<Long, OpenProposal> proposals = new HashMap<>();
  private final Map<Long, OpenIntent> intents = new HashMap<>();
  private final NavigableMap<Long, Status> statuses = new TreeMap<>();
  private final Map<Long, String> versions = new HashMap<>();

  /** The kinds of the rows that the decider looks up by their kind. */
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

  /**
   * Applies the next row.
   *
   * @throws FormatException if it is not consistent with the rows before it
   */
  void follow(LedgerRow row) {
    Instant at = row.createdAt();
    latest = at.isAfter(latest) ? at : latest;
    statuses.headMap(row.seq() - IntentRows.RECENT_ROWS, true).clear();
    try {
      switch (EnumCodes.constant(LedgerRow.Kind.class, row.string("kind"))) {
        case DECISION -> decision(row);
        case EXEC_INTENT -> {
          decision(row);
          permission(row);
        }
        case EXEC_RESULT -> result(row);
        case RESERVATION_SETTLED -> intents.remove(row.number("parent_id"));
        case RESERVATION_RELEASED -> release(row);
        case APPROVAL -> answer(row);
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
          indexedKinds.put(row.seq(), row.string("kind"));
        }
        case CLOCK_STEP -> indexedKinds.put(row.seq(), row.string("kind"));
      }
    } catch (SQLException e) {
      throw new IllegalStateException("totals in memory cannot fail", e);
    }
  }

  public InMemorySpending totals() {
    return totals;
  }

  public Map<Long, OpenProposal> proposals() {
    return Collections.unmodifiableMap(proposals);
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
    long id = row.number("resumes_audit_id");
    if (id != 0) {
      OpenProposal proposal = proposals.remove(id);
      if (proposal == null
          || !proposal.granted()
          || !row.createdAt().isBefore(proposal.expiry())
          || !proposal.fingerprint().equals(CallerText.fingerprint(row))) {
        throw new FormatException(
            "it uses approval "
                + id
                + ", and no earlier grant covers it: there is none for this caller and action that"
                + " is still unused, unexpired and not taken back");
      }
    } else if (row.is(LedgerRow.Kind.EXEC_INTENT) && row.number("nominal_tier") == Rule.CONFIRM) {
      throw new FormatException("it permits an action at tier 3, and no earlier grant covers it");
    }
    if (Proposal.isOpenedBy(row)) {
      proposals.put(
          row.seq(),
          new OpenProposal(
              CallerText.fingerprint(row),
              row.createdAt().plus(Proposal.LIFETIME),
              false,
              row.isFirstFormat()));
    }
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

  private void requireCounters(LedgerRow row, List<ReservedAmount> reserved) {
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
      BigDecimal total = totals.total(reserved.get(i).name(), reserved.get(i).period());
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

  /**
   * Applies an answer. One to a proposal that has ended is ignored, so that it cannot justify a
   * later use.
   */
  private void answer(LedgerRow row) {
    boolean grants = Proposal.stateAfter(row) == Approval.State.GRANTED;
    proposals.computeIfPresent(
        row.number("parent_id"),
        (id, open) ->
            grants
                ? new OpenProposal(
                    open.fingerprint(), open.expiry(), true, open.mayBeMissingFromTable())
                : null);
  }

  private void ratification(LedgerRow row) {
    versions.put(row.seq(), row.string("policy_version"));
    List<String> changed = row.isFirstFormat() ? List.of() : row.fields().strings("changed_types");
    statuses.replaceAll(
        (seq, status) ->
            new Status(status.type(), status.revoked() || changed.contains(status.type())));
  }
}
