package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The writes that a transaction has not sent yet. Not thread-safe. */
final class PendingWrites {
  private static final int MOST_CHARACTERS = 1024 * 1024;
  private static final int MOST_ROWS = 256;

  /** PostgreSQL ends a transaction that is idle for long, as during several waits for a signer. */
  private static final int MOST_FOR_A_REMOTE_SIGNER = 32;

  private record Unsigned(UnsealedRecord.Sealed record, LedgerRow.Kind kind, LedgerRow row) {}

  /** A counter's latest value, and whether the stored one has the same expiry. */
  private record ChangedCounter(Counter counter, boolean keepsExpiry) {}

  private final @Nullable Signer key;
  private final List<Unsigned> rows = new ArrayList<>();
  private final Map<List<String>, ChangedCounter> counters = new LinkedHashMap<>();
  private Map<DeferredWrite, List<List<Object>>> writes = new EnumMap<>(DeferredWrite.class);
  private long characters;

  PendingWrites(@Nullable Signer key) {
    this.key = key;
  }

  void add(DeferredWrite write, Object... values) {
    writes.computeIfAbsent(write, unused -> new ArrayList<>()).add(List.of(values));
  }

  /** The row gets its signature when it is {@linkplain #take taken}. */
  LedgerRow addRow(UnsealedRecord.Sealed record, LedgerRow.Kind kind) {
    LedgerRow row = new LedgerRow(record.head().count(), record.line());
    rows.add(new Unsigned(record, kind, row));
    characters += record.line().length();
    return row;
  }

  /** Of several values of one counter, only the last is written. */
  void putCounter(Counter counter, boolean keepsExpiry) {
    counters.merge(
        List.of(counter.name(), counter.period()),
        new ChangedCounter(counter, keepsExpiry),
        (earlier, later) -> new ChangedCounter(counter, earlier.keepsExpiry() && keepsExpiry));
  }

  boolean isFull() {
    return characters > MOST_CHARACTERS
        || rows.size() >= (key instanceof CheckedSigner ? MOST_FOR_A_REMOTE_SIGNER : MOST_ROWS);
  }

  /** Signs the rows side by side, and returns the values of each kind of write, in their order. */
  Map<DeferredWrite, List<List<Object>>> take() {
    if (rows.isEmpty() && counters.isEmpty() && writes.isEmpty()) {
      return Map.of();
    }
    List<byte[]> signatures =
        key == null || rows.isEmpty()
            ? List.of()
            : CheckedSigner.signAll(key, rows.stream().map(row -> row.record().digest()).toList());
    for (int i = 0; i < rows.size(); i++) {
      Unsigned next = rows.get(i);
      UnsealedRecord.Sealed record =
          key == null ? next.record() : next.record().withSignature(signatures.get(i));
      next.row().signedAs(record.line());
      add(
          DeferredWrite.LEDGER_ROW,
          record.head().count(),
          EnumCodes.code(next.kind()),
          record.head().hash(),
          key == null ? 0 : 1,
          record.line().length(),
          record.line());
    }
    counters.values().forEach(this::addCounter);
    Map<DeferredWrite, List<List<Object>>> taken = writes;
    writes = new EnumMap<>(DeferredWrite.class);
    rows.clear();
    counters.clear();
    characters = 0;
    return taken;
  }

  private void addCounter(ChangedCounter changed) {
    Counter counter = changed.counter();
    String total = Amounts.text(counter.total());
    if (Ceiling.isOfLimit(counter.name())) {
      add(
          changed.keepsExpiry() ? DeferredWrite.LIMIT_TOTAL : DeferredWrite.LIMIT_COUNTER,
          counter.name(),
          counter.period(),
          total,
          counter.expiresAt());
    } else {
      add(DeferredWrite.CAP_COUNTER, counter.name(), counter.period(), total);
    }
  }
}
