package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the tables of request ids and of approval events agree with the ledger's rows. These
 * two grow with the ledger, so they are read in batches. Other nodes may write meanwhile, so an
 * entry may point past the last row that is checked.
 */
public final class IndexCheck {
  private static final int BATCH_ROWS = 500;

  /**
   * The kinds of row that can follow an intent. The table of request ids points to the latest of
   * each kind.
   */
  private enum FollowUp {
    RESULT,
    RELEASE,
    UNDO
  }

  private record Pointer(long intent, FollowUp followUp) {}

  /** What the tables must have for one row. */
  private record Expected(
      long seq,
      @Nullable String requestId,
      @Nullable String fingerprint,
      @Nullable Pointer pointer,
      long approval) {}

  private final DeciderStore store;
  private final List<Expected> batch = new ArrayList<>();

  /** The rows that the table of request ids points to, and that the check has not reached yet. */
  private final Map<Pointer, Long> awaited = new HashMap<>();

  private long decisions;
  private long checked;
  private @Nullable String fault;

  public IndexCheck(DeciderStore store) {
    this.store = store;
  }

  public void add(LedgerRow row) {
    boolean isDecision = row.isDecision();
    decisions += isDecision ? 1 : 0;
    batch.add(
        new Expected(
            row.seq(),
            isDecision ? row.requestId() : null,
            isDecision ? CallerText.fingerprint(row) : null,
            pointerTo(row),
            ApprovalEventTable.approvalOf(row)));
    if (batch.size() == BATCH_ROWS) {
      checkBatch();
    }
  }

  public long decisions() {
    return decisions;
  }

  /** Says what differs, once every row has been added. */
  public Optional<String> fault() {
    checkBatch();
    for (Map.Entry<Pointer, Long> entry : awaited.entrySet()) {
      Optional<Pointer> named =
          store.read(transaction -> transaction.find(entry.getValue())).map(IndexCheck::pointerTo);
      if (!named.equals(Optional.of(entry.getKey()))) {
        wrongRequest(entry.getKey().intent());
      }
    }
    return Optional.ofNullable(fault);
  }

  private void checkBatch() {
    if (!batch.isEmpty() && fault == null) {
      Map<String, RequestTable.KnownRequest> requests =
          store.read(
              transaction ->
                  new RequestTable(transaction)
                      .findAll(
                          batch.stream()
                              .map(row -> Objects.toString(row.requestId(), ""))
                              .toList()));
      batch.forEach(row -> checkRequest(row, requests));
      store.read(this::events).ifPresent(this::checkEvents);
      checked = batch.get(batch.size() - 1).seq();
    }
    batch.clear();
  }

  private void checkRequest(Expected row, Map<String, RequestTable.KnownRequest> requests) {
    if (row.requestId() != null) {
      RequestTable.KnownRequest known = requests.get(row.requestId());
      if (known == null
          || known.decision() != row.seq()
          || !known.fingerprint().equals(row.fingerprint())) {
        wrongRequest(row.seq());
        return;
      }
      await(new Pointer(row.seq(), FollowUp.RESULT), known.result());
      await(new Pointer(row.seq(), FollowUp.RELEASE), known.release());
      await(new Pointer(row.seq(), FollowUp.UNDO), known.undo());
    }
    Pointer pointer = row.pointer();
    if (pointer != null && !awaited.remove(pointer, row.seq())) {
      // The table may point to a later row: a late confirmation replaces a result, and a new undo
      // replaces one that had no effect. Nothing replaces a release.
      if (pointer.followUp() == FollowUp.RELEASE || awaited.getOrDefault(pointer, 0L) < row.seq()) {
        wrongRequest(pointer.intent());
      }
    }
  }

  private void await(Pointer pointer, long seq) {
    if (seq != 0) {
      awaited.put(pointer, seq);
    }
  }

  /** Format version 1 has no such table. */
  private Optional<Map<Long, Long>> events(DeciderTransaction transaction) throws SQLException {
    Map<Long, Long> events = new HashMap<>();
    if (transaction.formatVersion() == 1) {
      return Optional.empty();
    }
    transaction
        .sql()
        .list(
            "SELECT seq, approval_seq FROM boundpermit_approval_event WHERE seq > ? AND seq <= ?",
            row -> Map.entry(row.getLong(1), row.getLong(2)),
            checked,
            batch.get(batch.size() - 1).seq())
        .forEach(event -> events.put(event.getKey(), event.getValue()));
    return Optional.of(events);
  }

  private void checkEvents(Map<Long, Long> events) {
    for (Expected row : batch) {
      if (fault == null && events.getOrDefault(row.seq(), 0L) != row.approval()) {
        fault = "the table of approvals' events does not agree with row " + row.seq();
      }
    }
  }

  private void wrongRequest(long seq) {
    if (fault == null) {
      fault = "the table of request ids does not agree with the rows about decision " + seq;
    }
  }

  private static @Nullable Pointer pointerTo(LedgerRow row) {
    if (row.is(LedgerRow.Kind.EXEC_RESULT)) {
      return new Pointer(row.number("parent_id"), FollowUp.RESULT);
    } else if (row.is(LedgerRow.Kind.RESERVATION_RELEASED)) {
      return new Pointer(row.number("parent_id"), FollowUp.RELEASE);
    }
    return row.is(LedgerRow.Kind.EXEC_INTENT) && row.has("undo_of")
        ? new Pointer(row.number("undo_of"), FollowUp.UNDO)
        : null;
  }
}
