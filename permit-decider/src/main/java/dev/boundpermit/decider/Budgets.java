package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.BudgetReader;
import dev.boundpermit.decider.internal.engine.BudgetState;
import dev.boundpermit.decider.internal.store.DeciderStore;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

  /**
   * A budget, and a part of it.
   *
   * @param amount in the budget's dimension
   */
  public record Share(Budget budget, BigDecimal amount) {}

  /**
   * Up to 100 budgets, each with the part of its money that is held for actions which wait for
   * their report.
   *
   * @param next what to pass to get the next page, if there is one
   * @param countsAllHeld false if more may be held, because the waiting actions are too many or too
   *     large to read at once
   */
  public record HeldPage(List<Share> held, Optional<String> next, boolean countsAllHeld) {}

  private static final int SHORT_PAGE = 100;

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
    return page(
        store.read(
            transaction ->
                new BudgetReader(transaction)
                    .after(after, null, limit -> true, BudgetReader.MOST_IN_A_PAGE)));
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
                    .after(
                        after,
                        caller.identity.current(transaction).name(),
                        limit -> true,
                        BudgetReader.MOST_IN_A_PAGE)));
  }

  /**
   * Returns a page of budgets with what is held of each.
   *
   * @param byValue whether to include the limits that count by a parameter's value, of which there
   *     may be very many
   * @param next empty for the first page
   */
  public HeldPage withHeld(boolean byValue, String next) {
    return withHeld(counter(next), null, byValue);
  }

  /** Does the same for the first page of a caller's own budgets, without those by value. */
  public HeldPage withHeld(Caller caller) {
    return withHeld("", caller.identity.name(), false);
  }

  private HeldPage withHeld(String after, @Nullable String caller, boolean byValue) {
    return store.read(
        transaction -> {
          BudgetReader reader = new BudgetReader(transaction);
          BudgetReader.Page page =
              reader.after(after, caller, limit -> byValue || limit.per().isEmpty(), SHORT_PAGE);
          BudgetReader.Held held = reader.held();
          return new HeldPage(
              page.budgets().stream()
                  .map(budget -> share(budget, held.ofBudget().apply(budget)))
                  .toList(),
              page(page).next(),
              held.isComplete());
        });
  }

  /** Returns how much of each budget a proposal's action would take, if it were permitted now. */
  public List<Share> takenBy(Approval proposal) {
    return store
        .read(transaction -> new BudgetReader(transaction).takenBy(transaction.row(proposal.id())))
        .entrySet()
        .stream()
        .map(taken -> share(taken.getKey(), taken.getValue()))
        .toList();
  }

  private static Share share(BudgetState budget, BigDecimal amount) {
    return new Share(new Budget(new Fields(budget.json())), amount);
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
