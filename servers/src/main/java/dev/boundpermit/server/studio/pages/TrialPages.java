package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries a draft on one request, and on every past one. */
public record TrialPages(Decider decider, DraftLookup lookup, Backtests backtests) {
  public List<Route> routes() {
    return List.of(
        Route.get("/drafts/{id}/try", Route.AUDITORS, visit -> trial(visit, false)),
        Route.post("/drafts/{id}/try", Route.AUDITORS, visit -> trial(visit, true)),
        Route.get("/drafts/{id}/backtest", Route.AUDITORS, this::backtest),
        Route.post("/drafts/{id}/backtest", Route.ADMINS, this::control));
  }

  private Reply trial(Visit visit, boolean isSent) {
    Draft draft = lookup.latestForTyped(visit);
    PolicySet policies = PolicyCheck.of(draft.yaml()).policies().orElse(null);
    if (policies == null && !isSent) {
      return DraftLookup.page(draft, "/try", "refused");
    }
    Map<String, String> errors = new HashMap<>();
    Optional<List<Map<String, @Nullable Object>>> results =
        isSent && policies != null ? tried(visit, policies, errors) : Optional.empty();
    Map<String, String> types = new LinkedHashMap<>();
    Stream.of(policies, decider.versions().current())
        .filter(Objects::nonNull)
        .flatMap(version -> version.actionTypes().stream())
        .forEach(type -> types.put(type, type));
    Map<String, String> agents = new LinkedHashMap<>();
    decider.principals().list().stream()
        .filter(one -> one.role() == Role.DECIDE)
        .forEach(one -> agents.put(one.name(), one.name()));
    agents.put("any-other-caller", "Any other caller");
    Reply.Page page =
        DraftLookup.page(
            draft,
            "/try",
            "try",
            "results",
            results.orElse(List.of()),
            "fields",
            List.of(
                Field.select("caller", "Agent", visit.values(), agents).errors(errors),
                Field.select("action_type", "Action", visit.values(), types).errors(errors),
                Field.of("textarea", "params", "Parameters", visit.values())
                    .hint("A JSON object, such as {\"payee\": \"webshop\", \"amount\": \"40.00\"}.")
                    .errors(errors)));
    return !isSent || results.isPresent()
        ? page
        : page.withProblem(
            422,
            policies == null ? "The loader refuses this draft." : "The request cannot be tried.");
  }

  private Optional<List<Map<String, @Nullable Object>>> tried(
      Visit visit, PolicySet draft, Map<String, String> errors) {
    String field = "caller";
    try {
      Caller caller = Caller.named(visit.value(field));
      field = "action_type";
      ActionRequest.Builder builder = ActionRequest.builder(visit.typed(field));
      field = "params";
      ActionRequest request =
          builder
              .params(
                  StrictJson.object(
                      visit.value(field).isEmpty() ? "{}" : visit.value(field), JsonLimits.DEFAULT))
              .build();
      return Optional.of(
          List.of(
              members(
                  "title",
                  "Under this draft",
                  "result",
                  Shown.explanation(decider.versions().tryOut(draft, caller, request))),
              members(
                  "title",
                  "Under the version in force",
                  "result",
                  Shown.explanation(
                      decider.versions().tryOut(decider.versions().current(), caller, request)))));
    } catch (FormatException e) {
      errors.put(field, "This cannot be used: " + e.getMessage() + '.');
      return Optional.empty();
    }
  }

  private Reply.Page backtest(Visit visit) {
    // A backtest stores its result before it stops running, so this order misses neither.
    Optional<Backtests.Progress> progress = backtests.progress(visit.id());
    Draft draft = lookup.latest(visit);
    PolicySet policies = PolicyCheck.of(draft.yaml()).policies().orElse(null);
    return policies == null && progress.isEmpty()
        ? DraftLookup.page(draft, "/backtest", "refused")
        : DraftLookup.page(
            draft,
            "/backtest",
            "backtest",
            "progress",
            progress.orElse(null),
            "result",
            BacktestResult.of(draft).map(result -> result.shown(policies)).orElse(null));
  }

  private Reply control(Visit visit) {
    Draft draft = lookup.latest(visit);
    if (visit.value("action").equals("cancel")) {
      backtests.forget(draft.id());
    } else if (!backtests.start(draft.id(), DraftLookup.valid(draft))) {
      return backtest(visit)
          .withProblem(429, "Two other backtests are running. Wait for one to end, or cancel it.");
    }
    return Reply.redirect("/drafts/" + draft.id() + "/backtest");
  }
}
