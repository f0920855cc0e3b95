package dev.boundpermit.decider.internal.webhook;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.WebhookEvent;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.LedgerPage;
import dev.boundpermit.decider.internal.store.WebhookTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Searches the ledger's new rows for one endpoint's events, and stores a delivery for each. The
 * search holds no lock. Its result is stored in one short transaction with the move of the cursor,
 * so each event is stored once, however many nodes search. Not thread-safe.
 */
final class EventCollector {
  /** Decisions wait for the transaction, so it is kept to about this many statements. */
  private static final int MOST_CHANGES = 64;

  private final DeciderStore store;
  private final EndpointSettings endpoint;
  private final Consumer<String> warnings;

  EventCollector(DeciderStore store, EndpointSettings endpoint, Consumer<String> warnings) {
    this.store = store;
    this.endpoint = endpoint;
    this.warnings = warnings;
  }

  /** Searches one page, and tells whether more rows were waiting behind it. */
  boolean collect() {
    record Position(Optional<WebhookTable.State> state, long lastRow) {}
    Position position =
        store.read(
            transaction -> new Position(table(transaction).state(), transaction.head().count()));
    if (position.state().isEmpty()) {
      if (store.write(transaction -> table(transaction).register())) {
        warnings.accept(
            endpoint + " was no longer in the database, and gets the events from now on");
      }
      return false;
    }
    long cursor = position.state().get().cursor();
    return cursor < position.lastRow()
        && store
            .read(transaction -> LedgerPage.after(transaction, cursor, EventRows.SEARCHED))
            .map(page -> search(cursor, page))
            .filter(end -> end.count() < position.lastRow())
            .isPresent();
  }

  /** Stores the events of a page, or of its start if it has many. Returns how far it got. */
  private ChainHead search(long cursor, LedgerPage page) {
    BudgetNotices notices = new BudgetNotices(store, endpoint.name());
    List<LedgerRow> events = new ArrayList<>();
    ChainHead end = page.end();
    for (LedgerRow row : page.rows()) {
      if (row.is(LedgerRow.Kind.RESERVATION_RELEASED)) {
        notices.released(row);
      } else if (EventRows.typeOf(row)
          .filter(endpoint.events()::contains)
          .filter(type -> type != WebhookEvent.BUDGET_EXHAUSTED || notices.isNews(row))
          .isPresent()) {
        events.add(row);
      }
      if (events.size() + notices.changes() >= MOST_CHANGES) {
        end = new ChainHead(row.seq(), row.string("hash"));
        break;
      }
    }
    save(cursor, end, events, notices);
    return end;
  }

  private void save(long cursor, ChainHead end, List<LedgerRow> events, BudgetNotices notices) {
    store.write(
        transaction -> {
          WebhookTable table = table(transaction);
          if (!table.moveCursor(cursor, end)) {
            return false;
          }
          for (LedgerRow event : events) {
            table.add(event);
          }
          notices.save(transaction);
          return true;
        });
  }

  private WebhookTable table(DeciderTransaction transaction) {
    return new WebhookTable(transaction, endpoint.name());
  }
}
