package dev.boundpermit.decider.internal.webhook;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.policy.Ceiling;
import dev.boundpermit.decider.internal.policy.Window;
import dev.boundpermit.decider.internal.store.BudgetNoticeTable;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one page of the ledger, and picks the denials that an endpoint is told of: the first for
 * each counter since that counter had room. What it learns is kept in memory until {@link #save}.
 */
final class BudgetNotices {
  private static final int PURGED_AT_ONCE = 128;

  private final DeciderStore store;
  private final String endpoint;
  private final Map<String, Optional<BudgetNoticeTable.Notice>> known = new HashMap<>();
  private final Set<String> changed = new HashSet<>();
  private @Nullable Instant lastDenial;

  BudgetNotices(DeciderStore store, String endpoint) {
    this.store = store;
    this.endpoint = endpoint;
  }

  /** Tells whether a denial by a budget is news, and if so notes that it is told. */
  boolean isNews(LedgerRow denial) {
    Fields budget = denial.fields().object("budget");
    Optional<Ceiling> ceiling = ceilingOfLimit(denial, budget);
    String counter = key(ceiling.map(Ceiling::counter).orElse(budget.string("name")));
    if (new BigDecimal(budget.string("consumed")).signum() == 0) {
      // The request alone is over the limit. A caller could name a new customer in each such
      // request, so these are told once for each caller, and not for each counter.
      counter = Digests.ofTuple(budget.string("name"), budget.string("dimension"), denial.caller());
    }

    Instant now = denial.createdAt();
    Instant resetsAt = budget.instant("window_resets_at");
    Instant latestReset = resetsAt;
    if (ceiling.isPresent() && ceiling.get().window() instanceof Window.Rolling rolling) {
      Duration span = rolling.span().length();
      resetsAt = resetsAt.isAfter(now) ? resetsAt : now.plus(span);
      latestReset = now.plus(span).plus(span);
    }

    BudgetNoticeTable.Notice told = find(counter).orElse(null);
    // A notice that lasts longer than any could was made before the clock stepped back.
    if (told != null
        && told.most().equals(budget.string("limit"))
        && told.resetsAt().isAfter(now)
        && !told.resetsAt().isAfter(latestReset)) {
      return false;
    }
    known.put(counter, Optional.of(new BudgetNoticeTable.Notice(budget.string("limit"), resetsAt)));
    changed.add(counter);
    lastDenial = now;
    return true;
  }

  /** Notes that released money has given its counters room again. */
  void released(LedgerRow release) {
    for (ReservedAmount amount : ReservedAmount.of(release, "released")) {
      String counter = key(amount.name());
      if (amount.amount().signum() > 0 && find(counter).isPresent()) {
        known.put(counter, Optional.empty());
        changed.add(counter);
      }
    }
  }

  int changes() {
    return changed.size();
  }

  void save(DeciderTransaction transaction) throws SQLException {
    BudgetNoticeTable table = new BudgetNoticeTable(transaction, endpoint);
    for (String counter : changed) {
      Optional<BudgetNoticeTable.Notice> notice = requireNonNull(known.get(counter));
      if (notice.isPresent()) {
        table.put(counter, notice.get());
      } else {
        table.remove(counter);
      }
    }
    // The denial's time counts, not the clock's, because later rows may not have been searched yet.
    if (lastDenial != null) {
      table.purge(lastDenial, PURGED_AT_ONCE);
    }
  }

  private Optional<BudgetNoticeTable.Notice> find(String counter) {
    return known.computeIfAbsent(
        counter,
        unused ->
            store.read(transaction -> new BudgetNoticeTable(transaction, endpoint).find(counter)));
  }

  /** Returns nothing for a cap, whose counter has the cap's own name. */
  private Optional<Ceiling> ceilingOfLimit(LedgerRow denial, Fields budget) {
    Fields per = budget.has("per") ? budget.object("per") : new Fields(Map.of());
    return store.rulesOf(denial).limits().stream()
        .filter(limit -> limit.fullName().equals(budget.string("name")))
        .filter(limit -> per.members().keySet().equals(Set.copyOf(limit.perNames())))
        .findFirst()
        .flatMap(
            limit ->
                Ceiling.of(
                    limit,
                    limit.perNames().stream().map(per::string).toList(),
                    budget.string("dimension")));
  }

  private static String key(String counter) {
    return Digests.ofTuple(counter);
  }
}
