package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.decider.Budgets;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.server.studio.store.DayTotal;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.IndexedDecision;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Budgets, charts and the kill switch. */
public record OverviewPages(Decider decider, History history, Clock clock) {
  private static final int DAYS = 30;
  private static final int MOST_CHARTED_CURRENCIES = 3;
  private static final int MOST_LISTED_CURRENCIES = 12;
  private static final Set<String> ISO_CURRENCIES =
      Currency.getAvailableCurrencies().stream()
          .map(Currency::getCurrencyCode)
          .collect(Collectors.toUnmodifiableSet());
  private static final int MOST_COUNTED = 100;

  public List<Route> routes() {
    return List.of(
        Route.get(
            "/",
            Route.PEOPLE,
            visit -> Reply.redirect(visit.has(Route.AUDITORS) ? "/overview" : "/approvals")),
        Route.get("/overview", Route.AUDITORS, this::overview),
        Route.get("/budgets", Route.AUDITORS, this::budgets),
        Route.get("/kill-switch", Route.PEOPLE, visit -> killSwitch()),
        Route.post("/kill-switch", Route.ADMINS, this::setKillSwitch));
  }

  private Reply overview(Visit visit) {
    String lag = history.refresh();
    ZoneId zone = decider.zone();
    LocalDate today = LocalDate.ofInstant(clock.instant(), zone);
    List<LocalDate> dates = today.minusDays(DAYS - 1).datesUntil(today.plusDays(1)).toList();
    List<DayTotal> all = history.index().days(dates.get(0), today);
    String agent = visit.value("caller");
    List<DayTotal> totals =
        all.stream().filter(day -> agent.isEmpty() || day.caller().equals(agent)).toList();
    Map<String, List<DayTotal>> byAgent =
        all.stream()
            .collect(Collectors.groupingBy(DayTotal::caller, TreeMap::new, Collectors.toList()));
    List<DayTotal> ofToday = totals.stream().filter(day -> day.day().equals(today)).toList();
    Budgets.HeldPage budgets = budgetsOf(agent);
    int unreported =
        Stream.of(IndexedDecision.Outcome.UNREPORTED, IndexedDecision.Outcome.UNKNOWN)
            .mapToInt(
                outcome ->
                    history
                        .index()
                        .latest(
                            Map.of(DecisionIndex.Column.OUTCOME, outcome.name()),
                            Long.MAX_VALUE,
                            MOST_COUNTED)
                        .size())
            .sum();
    return Reply.page(
        "overview",
        "Overview",
        "overview",
        "lag",
        lag,
        "requests",
        PrincipalPages.requests(decider),
        "agent",
        agent,
        "zone",
        zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId(),
        "waiting",
        upTo(decider.approvals().countPending(MOST_COUNTED)),
        "unreported",
        upTo(unreported),
        "today",
        totals(ofToday),
        "groups",
        byOwner(budgets.held()),
        "hasMoreBudgets",
        budgets.next().isPresent(),
        "countsAllHeld",
        budgets.countsAllHeld(),
        "hasHistory",
        !totals.isEmpty(),
        "charts",
        charts(dates, totals),
        "agents",
        byAgent.entrySet().stream()
            .map(
                one ->
                    members(
                        "name",
                        one.getKey(),
                        "link",
                        Visit.link("/overview", Map.of("caller", one.getKey())),
                        "totals",
                        totals(one.getValue())))
            .toList());
  }

  /** Returns the shared budgets with those of one agent, or of all agents if the name is empty. */
  private Budgets.HeldPage budgetsOf(String agent) {
    Budgets.HeldPage all = decider.budgets().withHeld(false, "");
    if (agent.isEmpty()) {
      return all;
    }
    Budgets.HeldPage own = decider.budgets().withHeld(Caller.named(agent));
    return new Budgets.HeldPage(
        Stream.concat(
                all.held().stream().filter(held -> held.budget().per().isEmpty()),
                own.held().stream())
            .toList(),
        all.next(),
        own.countsAllHeld());
  }

  private static String upTo(int count) {
    return count < MOST_COUNTED ? Integer.toString(count) : (MOST_COUNTED - 1) + "+";
  }

  private static Map<String, @Nullable Object> totals(List<DayTotal> days) {
    return members(
        "permitted", whole(days, DayTotal::permitted),
        "proposed", whole(days, DayTotal::proposed),
        "denied", whole(days, DayTotal::denied),
        "spent", spent(days));
  }

  private static List<String> spent(List<DayTotal> days) {
    List<Map.Entry<String, List<DayTotal>>> all = byCurrency(days);
    int others = all.size() - MOST_LISTED_CURRENCIES;
    return Stream.concat(
            all.stream()
                .limit(MOST_LISTED_CURRENCIES)
                .map(
                    one ->
                        Shown.amount(
                            Chart.sum(one.getValue().stream().map(DayTotal::spent)), one.getKey())),
            Stream.ofNullable(
                others <= 0
                    ? null
                    : others + (others == 1 ? " other currency" : " other currencies")))
        .toList();
  }

  private static String whole(List<DayTotal> days, ToLongFunction<DayTotal> count) {
    return String.format(Locale.ENGLISH, "%,d", days.stream().mapToLong(count).sum());
  }

  /** Those with the most actions come first, but an agent's made-up codes come after real ones. */
  private static List<Map.Entry<String, List<DayTotal>>> byCurrency(List<DayTotal> days) {
    return days.stream()
        .filter(day -> !day.currency().isEmpty())
        .collect(Collectors.groupingBy(DayTotal::currency, TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .sorted(
            Comparator.comparing(
                    (Map.Entry<String, List<DayTotal>> one) ->
                        !ISO_CURRENCIES.contains(one.getKey()))
                .thenComparingLong(
                    one -> -one.getValue().stream().mapToLong(DayTotal::permitted).sum()))
        .toList();
  }

  private static List<Chart> charts(List<LocalDate> dates, List<DayTotal> totals) {
    Chart decisions =
        Chart.of(
            "Decisions",
            dates,
            totals,
            List.of(
                new Chart.Series("permitted", "good", day -> BigDecimal.valueOf(day.permitted())),
                new Chart.Series("proposed", "wary", day -> BigDecimal.valueOf(day.proposed())),
                new Chart.Series("denied", "bad", day -> BigDecimal.valueOf(day.denied()))),
            count -> String.format(Locale.ENGLISH, "%,.0f", count));
    return Stream.concat(
            Stream.of(decisions),
            byCurrency(totals).stream()
                .limit(MOST_CHARTED_CURRENCIES)
                .map(
                    one ->
                        Chart.of(
                            "Spending in " + one.getKey(),
                            dates,
                            one.getValue(),
                            List.of(new Chart.Series("spent", "used", DayTotal::spent)),
                            amount -> Shown.amount(amount, one.getKey()))))
        .toList();
  }

  private static List<Map<String, @Nullable Object>> byOwner(List<Budgets.Share> budgets) {
    return budgets.stream()
        .collect(
            Collectors.groupingBy(
                held -> held.budget().per().getOrDefault("caller", ""),
                TreeMap::new,
                Collectors.mapping(BudgetBar::held, Collectors.toList())))
        .entrySet()
        .stream()
        .map(group -> members("owner", group.getKey(), "bars", group.getValue()))
        .toList();
  }

  private Reply budgets(Visit visit) {
    Budgets.HeldPage page = decider.budgets().withHeld(true, visit.value("after"));
    return Reply.page(
        "overview",
        "All budgets",
        "budgets",
        "groups",
        byOwner(page.held()),
        "countsAllHeld",
        page.countsAllHeld(),
        "next",
        page.next().orElse(null));
  }

  private Reply.Page killSwitch() {
    return Reply.page("", "Kill switch", "kill-switch", "isOn", decider.killSwitch());
  }

  private Reply setKillSwitch(Visit visit) {
    if (!List.of("on", "off").contains(visit.value("state"))) {
      throw new Problem(400, "The kill switch is on or off.");
    }
    try {
      decider.setKillSwitch(visit.value("state").equals("on"), visit.person().actor());
      return Reply.redirect("/kill-switch", Notice.RECORDED);
    } catch (DeciderException e) {
      return killSwitch().withRefusal("The switch has not moved.", e);
    }
  }
}
