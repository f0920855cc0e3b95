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
 * Holds the two tables that grow with the ledger, those of request ids and of approvals' events, to
 * its rows. It reads them a batch at a time, so they may already point past the last row checked.
 */
public final class IndexCheck {
  private static final int BATCH_ROWS = 500;

  /** What can follow a permission, and is noted beside its request id. */
  private enum Sequel {
    RESULT,
    RELEASE,
    UNDO
  }

  private record Note(long intent, Sequel sequel) {}

  /** What the tables must have for one row. */
  private record Expected(
      long seq,
      @Nullable String requestId,
      @Nullable String fingerprint,
      @Nullable Note note,
      long approval) {}

  private final DeciderStore store;
  private final List<Expected> batch = new ArrayList<>();

  /** The rows that the table of requests points to, and that have not come yet. */
  private final Map<Note, Long> awaited = new HashMap<>();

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
            note(row),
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
    for (Map.Entry<Note, Long> pointer : awaited.entrySet()) {
      Optional<Note> named =
          store.read(transaction -> transaction.find(pointer.getValue())).map(IndexCheck::note);
      if (!named.equals(Optional.of(pointer.getKey()))) {
        wrongRequest(pointer.getKey().intent());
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
      RequestTable.KnownRequest seen = requests.get(row.requestId());
      if (seen == null
          || seen.decision() != row.seq()
          || !seen.fingerprint().equals(row.fingerprint())) {
        wrongRequest(row.seq());
        return;
      }
      await(new Note(row.seq(), Sequel.RESULT), seen.result());
      await(new Note(row.seq(), Sequel.RELEASE), seen.release());
      await(new Note(row.seq(), Sequel.UNDO), seen.undo());
    }
    Note note = row.note();
    if (note != null && !awaited.remove(note, row.seq())) {
      // A late confirmation replaces a result, and an undo one that had no effect. Nothing
      // replaces a release.
      if (note.sequel() == Sequel.RELEASE || awaited.getOrDefault(note, 0L) < row.seq()) {
        wrongRequest(note.intent());
      }
    }
  }

  private void await(Note note, long seq) {
    if (seq != 0) {
      awaited.put(note, seq);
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

  private static @Nullable Note note(LedgerRow row) {
    if (row.is(LedgerRow.Kind.EXEC_RESULT)) {
      return new Note(row.number("parent_id"), Sequel.RESULT);
    } else if (row.is(LedgerRow.Kind.RESERVATION_RELEASED)) {
      return new Note(row.number("parent_id"), Sequel.RELEASE);
    }
    return row.is(LedgerRow.Kind.EXEC_INTENT) && row.has("undo_of")
        ? new Note(row.number("undo_of"), Sequel.UNDO)
        : null;
  }
}
