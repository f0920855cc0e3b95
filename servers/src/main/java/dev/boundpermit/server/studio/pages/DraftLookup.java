package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Visit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the pages of a draft all need. */
public record DraftLookup(Decider decider, Drafts drafts) {
  Draft latest(Visit visit) {
    return drafts.latest(visit.id()).orElseThrow(DraftLookup::gone);
  }

  /** Does the same for a form whose typed text must not be lost with the draft. */
  Draft latestForTyped(Visit visit) {
    return drafts.latest(visit.id()).orElseThrow(() -> gone().keepingForm());
  }

  private static Problem gone() {
    return new Problem(
        404,
        "There is no such draft. It has been deleted, or ratified, and then Versions has its receipt.");
  }

  /** Returns a draft's policies, for a page that cannot work with a file that is refused. */
  static PolicySet valid(Draft draft) {
    return PolicyCheck.of(draft.yaml())
        .policies()
        .orElseThrow(
            () ->
                new Problem(
                    409,
                    "The loader refuses this draft. Go back to its editor, which lists what to correct."));
  }

  /** Returns a version, which may be the empty one that a new database starts with. */
  PolicySet version(String digest) {
    PolicySet none = PolicySet.parse("policies: []");
    return digest.equals(none.version()) ? none : decider.versions().get(digest);
  }

  /** Returns a draft's base, or the version in force if a restore of the database has lost that. */
  PolicySet base(Draft draft) {
    try {
      return version(draft.base());
    } catch (DeciderException e) {
      if (e.kind() != DeciderException.Kind.NOT_FOUND) {
        throw e;
      }
      return decider.versions().current();
    }
  }

  /** Returns a page with a draft's heading and its tabs. */
  static Reply.Page page(
      Draft draft, String tab, String template, @Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> model = members(namesAndValues);
    Map<String, String> tabs =
        Field.choices(
            "",
            "Editor",
            "/rules",
            "Rules",
            "/try",
            "Try a request",
            "/backtest",
            "Backtest",
            "/ratify",
            "Review and ratify");
    model.put(
        "draft",
        members(
            "id", draft.id(),
            "name", draft.name(),
            "revision", draft.revision(),
            "savedBy", draft.savedBy(),
            "savedAt", Shown.time(draft.savedAt()),
            "tabs",
                tabs.entrySet().stream()
                    .map(
                        one ->
                            members(
                                "path",
                                one.getKey(),
                                "label",
                                one.getValue(),
                                "isCurrent",
                                one.getKey().equals(tab)))
                    .toList()));
    return new Reply.Page(
        200, "drafts", tabs.get(tab) + ": " + draft.name(), template, model, null);
  }
}
