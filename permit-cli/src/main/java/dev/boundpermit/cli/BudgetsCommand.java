package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Budgets;
import dev.boundpermit.decider.Caller;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "budgets",
    description = "Shows how much of each cap and limit is used, and how much is left.")
final class BudgetsCommand extends Subcommand {
  @Mixin private DeciderDatabase database;

  @Option(
      names = "--caller",
      paramLabel = "NAME",
      description = "Show only this caller's own budgets.")
  private @Nullable String caller;

  BudgetsCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    List<Budget> all = database.with(decider -> read(decider.budgets()));
    if (json) {
      terminal.line(all.stream().map(Budget::toJson).collect(Collectors.joining(",", "[", "]")));
    } else if (all.isEmpty()) {
      terminal.line("No budget is in use.");
    } else {
      terminal.table(
          List.of("BUDGET", "FOR", "WINDOW", "USED", "LEFT", "IN", "MORE ROOM AT"),
          all.stream().map(BudgetsCommand::cells).toList());
    }
    return Exit.OK;
  }

  private List<Budget> read(Budgets budgets) {
    List<Budget> all = new ArrayList<>();
    Optional<String> next = Optional.of("");
    while (next.isPresent()) {
      Budgets.Page page =
          caller == null ? budgets.all(next.get()) : budgets.of(Caller.named(caller), next.get());
      all.addAll(page.budgets());
      next = page.next();
    }
    return all;
  }

  private static List<Object> cells(Budget budget) {
    return List.of(
        budget.name(),
        budget.per().isEmpty()
            ? "all"
            : budget.per().values().stream().map(Text::quote).collect(Collectors.joining(" ")),
        budget.window(),
        budget.consumed().toPlainString(),
        budget.remaining().toPlainString(),
        budget.dimension(),
        budget.resetsAt().truncatedTo(ChronoUnit.SECONDS));
  }
}
