package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.BudgetReader;
import dev.boundpermit.decider.internal.store.DeciderStore;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Shows how much of each cap and limit is used. A budget for one caller or one value is listed
 * while something counts against it.
 */
public final class Budgets {
  /**
   * Up to 1,000 budgets. A page may be empty and still have a next one.
   *
   * @param next what to pass to get the next page, if there is one
   */
  public record Page(List<Budget> budgets, Optional<String> next) {}

  private final DeciderStore store;

  Budgets(DeciderStore store) {
    this.store = store;
  }

  /** Returns the first page of all budgets. */
  public Page all() {
    return all("");
  }

  /** Returns a later page, given the {@link Page#next} of the page before. */
  public Page all(String next) {
    String after = counter(next);
    return page(store.read(transaction -> new BudgetReader(transaction).after(after, null)));
  }

  /** Returns the first page of a caller's own budgets, which are those of the limits per caller. */
  public Page of(Caller caller) {
    return of(caller, "");
  }

  /** Returns a later page of a caller's own budgets. */
  public Page of(Caller caller, String next) {
    String after = counter(next);
    return page(
        store.read(
            transaction ->
                new BudgetReader(transaction)
                    .after(after, caller.identity.current(transaction).name())));
  }

  private static String counter(String next) {
    String counter =
        next.matches("([0-9a-f]{2})*+") ? new String(HexFormat.of().parseHex(next), UTF_8) : "\0";
    if (counter.indexOf('\0') >= 0) {
      throw new FormatException("this is not the next page of any list of budgets");
    }
    return counter;
  }

  private static Page page(BudgetReader.Page page) {
    return new Page(
        page.budgets().stream().map(budget -> new Budget(new Fields(budget.json()))).toList(),
        Optional.ofNullable(page.last())
            .map(last -> HexFormat.of().formatHex(last.getBytes(UTF_8))));
  }
}
