package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.CsvRows;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RowFilter;
import dev.boundpermit.decider.internal.policy.Money;
import dev.boundpermit.decider.internal.policy.Rule;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that a filter admits, as the lines of an export. Use an instance for one export.
 */
public final class SelectedRows {
  private final DeciderStore store;
  private final RowFilter filter;
  private final long last;
  private ChainHead head = ChainHead.EMPTY;

  public SelectedRows(DeciderStore store, RowFilter filter) {
    this.store = store;
    this.filter = filter;
    last = store.read(DeciderTransaction::head).count();
  }

  /** Returns the line that marks a selection. No checker takes it for a row. */
  public String header() {
    return JsonWriter.ascii(
        JsonWriter.compact(
            JsonValues.members(
                "format", LedgerRows.SELECTION_FORMAT, "filter", filter.json(), "of_rows", last)));
  }

  public Stream<String> jsonLines() {
    return lines((row, decision) -> row.line());
  }

  public Stream<String> csvLines() {
    return lines(
        (row, decision) ->
            CsvRows.line(
                row,
                decision,
                cost(
                    row.is(LedgerRow.Kind.RESERVATION_RELEASED) && decision != null
                        ? decision
                        : row),
                filter));
  }

  private Stream<String> lines(BiFunction<LedgerRow, @Nullable LedgerRow, String> spelling) {
    return StreamSupport.stream(new LedgerReader(store, last).rows(null).spliterator(), false)
        .map(this::linked)
        .filter(filter::admitsTimeOf)
        .mapMulti(
            (row, lines) -> {
              LedgerRow decision = decisionOf(row);
              if (filter.admits(decision)) {
                lines.accept(spelling.apply(row, decision));
              }
            });
  }

  /** Nobody can check a selection later, so a row that was changed or removed must show now. */
  private LedgerRow linked(LedgerRow row) {
    ChainLink link = ChainLink.readHashOnly(row.line());
    String fault = link.faultAfter(head);
    if (fault != null) {
      String message =
          "the ledger is broken at row "
              + (head.count() + 1)
              + ", so only a whole export is made of it: "
              + fault;
      throw store.publicFailure(DeciderFailure.conflict(message));
    }
    head = link.head();
    return row;
  }

  private @Nullable LedgerRow decisionOf(LedgerRow row) {
    if (row.has("parent_id")) {
      return store.read(transaction -> transaction.row(row.number("parent_id")));
    }
    return row.isDecision() ? row : null;
  }

  private @Nullable Money cost(LedgerRow row) {
    if (!row.isDecision() || !CallerText.canReplay(row)) {
      return null;
    }
    return store
        .rulesOf(row)
        .rule(row.string("action_type"))
        .flatMap(Rule::anyCost)
        .flatMap(where -> where.of(JsonText.object(row.string("params_json"))))
        .orElse(null);
  }
}
