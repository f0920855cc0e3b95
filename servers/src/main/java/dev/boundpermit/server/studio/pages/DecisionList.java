package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.studio.store.DayTotal;
import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.IndexedDecision;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Past decisions, filtered and in pages. */
public record DecisionList(Decider decider, History history) {
  private static final int PAGE = 50;
  private static final List<Decision.Kind> VERDICTS =
      List.of(
          Decision.Kind.PERMITTED,
          Decision.Kind.PROPOSED,
          Decision.Kind.DENIED,
          Decision.Kind.DRY_RUN,
          Decision.Kind.EXECUTED);
  private static final List<IndexedDecision.Outcome> OPEN =
      List.of(
          IndexedDecision.Outcome.UNREPORTED,
          IndexedDecision.Outcome.UNKNOWN,
          IndexedDecision.Outcome.FAILED,
          IndexedDecision.Outcome.AWAITED);

  public List<Route> routes() {
    return List.of(
        Route.get("/decisions", Route.AUDITORS, this::decisions),
        Route.get("/unreported", Route.AUDITORS, this::unreported));
  }

  private Reply decisions(Visit visit) {
    String lag = history.refresh();
    Map<DecisionIndex.Column, String> wanted = new EnumMap<>(DecisionIndex.Column.class);
    Map<String, String> query =
        new HashMap<>(Map.of("since", visit.value("since"), "until", visit.value("until")));
    for (DecisionIndex.Column column : DecisionIndex.Column.values()) {
      String name = Text.lowerAscii(column.name());
      if (!visit.value(name).isEmpty()) {
        wanted.put(column, visit.value(name));
        query.put(name, visit.value(name));
      }
    }
    Map<String, String> errors = new HashMap<>();
    Instant since = startOfDay(visit, "since", 0, errors);
    Instant until = startOfDay(visit, "until", 1, errors);
    if (since != null && until != null && !since.isBefore(until)) {
      errors.put("until", "This day is before the first one.");
    }
    List<IndexedDecision> found =
        errors.isEmpty()
            ? history
                .index()
                .latest(wanted, since, until, visit.number("before", Long.MAX_VALUE), PAGE + 1)
            : List.of();
    Reply.Page page =
        Reply.page(
            "decisions",
            "Decisions",
            "decisions",
            "lag",
            lag,
            "filters",
            filters(visit.values()).map(field -> field.errors(errors)).toList(),
            "isFiltered",
            query.values().stream().anyMatch(value -> !value.isEmpty()),
            "list",
            list(found, "/decisions", query, visit));
    return errors.isEmpty() ? page : page.withProblem(422, "The filter has a mistake.");
  }

  private @Nullable Instant startOfDay(
      Visit visit, String name, int daysLater, Map<String, String> errors) {
    try {
      return visit.value(name).isEmpty()
          ? null
          : Instant.ofEpochMilli(
              LocalDate.parse(visit.value(name))
                  .plusDays(daysLater)
                  .atStartOfDay(decider.zone())
                  .toInstant()
                  .toEpochMilli());
    } catch (DateTimeException | ArithmeticException e) {
      errors.put(name, "Write a day such as 2030-01-31.");
      return null;
    }
  }

  private Stream<Field> filters(Map<String, String> values) {
    Map<String, String> verdicts = Field.choices("", "Any");
    VERDICTS.forEach(kind -> verdicts.put(kind.name(), Shown.verdict(kind).text()));
    Map<String, String> outcomes = Field.choices("", "Any");
    Stream.of(IndexedDecision.Outcome.values())
        .forEach(outcome -> outcomes.put(outcome.name(), Shown.outcome(outcome)));
    Map<String, String> types = Field.choices("", "Any");
    decider.versions().current().actionTypes().forEach(type -> types.put(type, type));
    history
        .index()
        .undeclared(PAGE)
        .forEach(asked -> types.put(asked.actionType(), asked.actionType()));
    Map<String, String> agents = Field.choices("", "Any");
    LocalDate today = LocalDate.now(decider.zone());
    Stream.concat(
            decider.principals().list().stream()
                .filter(one -> one.role() == Role.DECIDE)
                .map(Principal::name),
            history.index().days(today.minusDays(30), today).stream().map(DayTotal::caller))
        .sorted()
        .forEach(name -> agents.put(name, name));
    Map<String, String> versions = Field.choices("", "Any");
    VersionPages.newestFirst(decider)
        .forEach(
            receipt ->
                versions.putIfAbsent(
                    DecisionIndex.shortVersion(receipt.version()), VersionPages.label(receipt)));
    return Stream.of(
        Field.select("caller", "Agent", values, agents),
        Field.select("action_type", "Action", values, types),
        Field.select("verdict", "Decision", values, verdicts),
        Field.select("outcome", "Outcome", values, outcomes),
        Field.of("date", "since", "From", values),
        Field.of("date", "until", "To", values),
        Field.select("version", "Version", values, versions),
        Field.text("source", "Source", values));
  }

  private Reply unreported(Visit visit) {
    String lag = history.refresh();
    Function<IndexedDecision.Outcome, Map<DecisionIndex.Column, String>> with =
        outcome -> Map.of(DecisionIndex.Column.OUTCOME, outcome.name());
    IndexedDecision.Outcome shown =
        OPEN.stream()
            .filter(
                outcome ->
                    visit.value("outcome").isEmpty()
                        ? !history.index().latest(with.apply(outcome), Long.MAX_VALUE, 1).isEmpty()
                        : outcome.name().equals(visit.value("outcome")))
            .findFirst()
            .orElse(OPEN.get(0));
    List<IndexedDecision> found =
        history.index().latest(with.apply(shown), visit.number("before", Long.MAX_VALUE), PAGE + 1);
    return Reply.page(
        "overview",
        "Unreported actions",
        "unreported",
        "lag",
        lag,
        "tabs",
        OPEN.stream()
            .map(
                outcome ->
                    members(
                        "value",
                        outcome.name(),
                        "label",
                        Shown.outcome(outcome),
                        "isCurrent",
                        outcome == shown))
            .toList(),
        "list",
        list(found, "/unreported", Map.of("outcome", shown.name()), visit));
  }

  private static @Nullable Map<String, @Nullable Object> list(
      List<IndexedDecision> found, String path, Map<String, String> query, Visit visit) {
    Map<String, String> older = new HashMap<>(query);
    older.put("before", found.size() > PAGE ? Long.toString(found.get(PAGE - 1).id()) : "");
    return found.isEmpty()
        ? null
        : members(
            "rows", found.stream().limit(PAGE).map(Shown::decision).toList(),
            "newest", visit.value("before").isEmpty() ? null : Visit.link(path, query),
            "older", found.size() > PAGE ? Visit.link(path, older) : null);
  }
}
