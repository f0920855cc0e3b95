package dev.boundpermit.server.studio.pages;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.studio.edit.PolicyData;
import dev.boundpermit.server.studio.edit.PolicyText;
import dev.boundpermit.server.studio.edit.RuleEdit;
import dev.boundpermit.server.studio.edit.RuleFields;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A draft's rules in prose, and the form that adds, changes and removes one. */
public record DraftRulePages(Drafts drafts, DraftLookup lookup, RulePages inForce) {
  private static final String NOT_SAVED = "The rule is not saved.";

  public List<Route> routes() {
    return List.of(
        Route.get("/drafts/{id}/rules", Route.AUDITORS, this::rules),
        Route.get("/drafts/{id}/rule", Route.ADMINS, this::open),
        Route.post("/drafts/{id}/rule", Route.ADMINS, this::save),
        Route.post("/drafts/{id}/rule/remove", Route.ADMINS, this::remove));
  }

  private Reply.Page rules(Visit visit) {
    Draft draft = lookup.latest(visit);
    PolicySet policies = PolicyCheck.of(draft.yaml()).policies().orElse(null);
    if (policies == null) {
      return DraftLookup.page(draft, "/rules", "refused");
    }
    var unusedLag = inForce.history().refresh();
    PolicyData data = PolicyData.of(policies);
    List<Map<String, @Nullable Object>> undeclared = inForce.undeclared(policies);
    return DraftLookup.page(
        draft,
        "/rules",
        "draft-rules",
        "hasUndeclared",
        !undeclared.isEmpty(),
        "undeclared",
        undeclared,
        "rules",
        policies.actionTypes().stream()
            .map(
                type -> {
                  Map<String, @Nullable Object> rule = RulePages.inProse(policies, data, type);
                  rule.put("query", Visit.link("", Map.of("rule", type)));
                  return rule;
                })
            .toList());
  }

  private Reply open(Visit visit) {
    Draft draft = lookup.latest(visit);
    String type = visit.typed("rule");
    Map<String, Object> rule = PolicyData.of(DraftLookup.valid(draft)).rule(type);
    if (!type.isEmpty() && rule.isEmpty()) {
      throw new Problem(404, "This draft has no such rule.");
    }
    // An agent chose this name, and a field would obey its direction marks.
    String asked = Text.printable(visit.value("action_type"));
    Map<String, String> values =
        type.isEmpty()
            ? RuleFields.ofNewRule(asked, inForce.lastParameters(visit.value("action_type")))
            : RuleFields.of(rule);
    return form(draft, type, draft.revision(), "", new RuleForm(values, Map.of(), ""));
  }

  /**
   * @param shown the revision whose values the form first had
   * @param seen the changes by others that the person has been told of, each as a setting and a
   *     revision
   */
  private static Reply.Page form(Draft draft, String type, long shown, String seen, RuleForm form) {
    return DraftLookup.page(
        draft,
        "/rules",
        "rule-form",
        "rule",
        Field.text("rule", "", Map.of("rule", type)),
        "shown",
        shown,
        "seen",
        seen,
        "grown",
        form.grown(),
        "sections",
        form.sections());
  }

  private Reply save(Visit visit) {
    Draft draft = lookup.latestForTyped(visit);
    String type = visit.typed("rule");
    long shown = visit.number("shown", 0);
    if (!visit.value("more").isEmpty()) {
      return form(
          draft,
          type,
          shown,
          visit.value("seen"),
          new RuleForm(visit.values(), Map.of(), visit.value("more")));
    }
    RuleEdit edit;
    try {
      edit = edited(draft, type, shown, visit);
    } catch (FormatException | Problem e) {
      edit = new RuleEdit("", Map.of("", Problem.sentence(e.getMessage())));
    }
    if (edit.errors().isEmpty()
        && drafts.save(draft, draft.base(), edit.yaml(), visit.person().name())) {
      return Reply.redirect("/drafts/" + draft.id() + "/rules", Notice.SAVED);
    }
    Map<String, String> errors = new HashMap<>(edit.errors());
    errors.replaceAll((setting, error) -> Problem.sentence(error));
    String cause =
        errors.isEmpty()
            ? "Someone saved the draft at the same moment. Save it again."
            : errors.getOrDefault("", "The fields below say why.");
    String seen =
        Stream.concat(seen(draft, visit).stream(), edit.conflicts().stream())
            .map(setting -> setting + '@' + draft.revision())
            .collect(Collectors.joining(" "));
    return form(draft, type, shown, seen, new RuleForm(visit.values(), errors, ""))
        .withProblem(422, NOT_SAVED + ' ' + cause);
  }

  private RuleEdit edited(Draft draft, String type, long shown, Visit visit) {
    PolicySet policies = DraftLookup.valid(draft);
    if (type.isEmpty()) {
      return RuleEdit.add(draft.yaml(), visit.values());
    } else if (!policies.actionTypes().contains(type)) {
      throw new Problem(
          409, "It has been removed from the draft, or renamed, since you opened it.");
    }
    Draft opened =
        drafts
            .revision(draft.id(), shown)
            .orElseThrow(
                () -> new Problem(409, "The draft has changed too often since you opened it."));
    return RuleEdit.change(
        draft.yaml(),
        type,
        PolicyData.of(DraftLookup.valid(opened)).rule(type),
        visit.values(),
        seen(draft, visit));
  }

  /** Returns the settings whose value in this revision the person has been told of. */
  private static Set<String> seen(Draft draft, Visit visit) {
    String suffix = "@" + draft.revision();
    return Stream.of(visit.value("seen").split(" ", -1))
        .filter(entry -> entry.endsWith(suffix))
        .map(entry -> entry.substring(0, entry.length() - suffix.length()))
        .collect(Collectors.toSet());
  }

  private Reply remove(Visit visit) {
    Draft draft = lookup.latest(visit);
    String cause = draft.savedBy() + " has saved the draft since you opened it. Look again.";
    if (visit.number("revision", 0) == draft.revision()
        && DraftLookup.valid(draft).actionTypes().contains(visit.typed("rule"))) {
      String yaml = new PolicyText(draft.yaml()).withoutRule(visit.typed("rule")).text();
      List<String> refusals = PolicyCheck.of(yaml).refusals();
      if (refusals.isEmpty() && drafts.save(draft, draft.base(), yaml, visit.person().name())) {
        return Reply.redirect("/drafts/" + draft.id() + "/rules", Notice.SAVED);
      }
      cause =
          refusals.isEmpty() ? cause : "The loader would refuse the rest: " + refusals.get(0) + '.';
    }
    return rules(visit).withProblem(409, "The rule is not removed. " + cause);
  }
}
