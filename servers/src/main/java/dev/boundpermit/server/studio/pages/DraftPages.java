package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.studio.edit.PolicyData;
import dev.boundpermit.server.studio.store.Draft;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** The list of drafts, and a draft's editor. */
public record DraftPages(Decider decider, Drafts drafts, DraftLookup lookup, Backtests backtests) {
  public static final int MOST_YAML_BYTES = 3 * 1024 * 1024;

  private static final int LONGEST_NAME = 100;
  private static final Pattern LINE = Pattern.compile("line ([0-9]{1,7})\\b.*");

  public List<Route> routes() {
    return List.of(
        Route.get("/drafts", Route.AUDITORS, visit -> list(visit, Map.of())),
        Route.post("/drafts", Route.ADMINS, this::create),
        Route.get("/drafts/{id}", Route.AUDITORS, this::open),
        Route.post("/drafts/{id}", Route.ADMINS, this::save),
        Route.post(
            "/drafts/{id}/check",
            Route.ADMINS,
            visit -> new Reply.Fragment("check", members("check", check(visit.typed("yaml"))))),
        Route.get(
            "/drafts/{id}/file",
            Route.AUDITORS,
            visit ->
                Reply.download("policies.yaml", "application/yaml", lookup.latest(visit).yaml())),
        Route.post("/drafts/{id}/delete", Route.ADMINS, this::delete));
  }

  private Reply.Page list(Visit visit, Map<String, String> errors) {
    PolicySet inForce = decider.versions().current();
    Map<String, String> versions = Field.choices(inForce.version(), "The version in force");
    VersionPages.newestFirst(decider)
        .forEach(receipt -> versions.putIfAbsent(receipt.version(), VersionPages.label(receipt)));
    return Reply.page(
        "drafts",
        "Drafts",
        "drafts",
        "drafts",
        drafts.list().stream()
            .map(
                draft ->
                    members(
                        "id",
                        draft.id(),
                        "name",
                        draft.name(),
                        "savedBy",
                        draft.savedBy(),
                        "savedAt",
                        Shown.time(draft.savedAt()),
                        "isBehind",
                        !draft.base().equals(inForce.version())))
            .toList(),
        "requests",
        PrincipalPages.requests(decider),
        "fields",
        List.of(
            Field.text("name", "Name", visit.values())
                .hint("What it is for, such as \"Higher limit for December\".")
                .errors(errors),
            Field.select("from", "Start from", visit.values(), versions),
            Field.of("file", "file", "Or upload a policy file", Map.of()).errors(errors)));
  }

  private Reply create(Visit visit) {
    Map<String, String> errors = new HashMap<>();
    String name = visit.value("name");
    if (name.isEmpty()
        || name.length() > LONGEST_NAME
        || name.chars().anyMatch(Character::isISOControl)) {
      errors.put("name", "Give it a name of at most " + LONGEST_NAME + " characters.");
    } else if (drafts.list().size() >= Drafts.MOST_DRAFTS) {
      errors.put("name", "There are " + Drafts.MOST_DRAFTS + " drafts already. Delete one first.");
    }
    String inForce = decider.versions().current().version();
    String yaml = "";
    ByteBuffer upload = visit.upload();
    try {
      yaml =
          upload == null
              ? textOf(lookup.version(visit.values().getOrDefault("from", inForce)))
              : SavedFiles.text(BufferUtil.toArray(upload)).replaceAll("\r\n?", "\n");
      requireStorable(yaml);
    } catch (FormatException e) {
      errors.put(
          "file",
          "The file cannot be read: " + e.getMessage() + ". It must be saved as UTF-8 text.");
    }
    if (!errors.isEmpty()) {
      if (upload != null) {
        errors.putIfAbsent("file", "Choose the file again, since a browser does not keep it.");
      }
      return list(visit, errors).withProblem(422, "No draft was made.");
    }
    return Reply.redirect("/drafts/" + drafts.create(name, inForce, yaml, visit.person().name()));
  }

  /** The stored text is only a convenience, so it is used only if it is of that very version. */
  private String textOf(PolicySet version) {
    return drafts
        .source(version.version())
        .filter(yaml -> PolicyCheck.of(yaml).policies().equals(Optional.of(version)))
        .orElseGet(() -> PolicyData.yamlOf(version));
  }

  private static void requireStorable(String yaml) {
    if (yaml.indexOf('\0') >= 0) {
      throw new FormatException("it has a NUL character, as a file in UTF-16 does");
    } else if (yaml.getBytes(UTF_8).length > MOST_YAML_BYTES) {
      throw new FormatException("it is larger than " + MOST_YAML_BYTES + " bytes");
    }
  }

  private Reply open(Visit visit) {
    Draft draft = lookup.latest(visit);
    return editor(draft, draft.yaml(), null);
  }

  private Reply.Page editor(
      Draft draft, String yaml, @Nullable Map<String, @Nullable Object> conflict) {
    return DraftLookup.page(
        draft,
        "",
        "editor",
        "yaml",
        Field.of("textarea", "yaml", "The policy file", Map.of("yaml", yaml)),
        "isUnsaved",
        !yaml.equals(draft.yaml()),
        "check",
        check(yaml),
        "conflict",
        conflict);
  }

  private Map<String, @Nullable Object> check(String yaml) {
    PolicyCheck check = PolicyCheck.of(yaml);
    Optional<PolicySet> policies = check.policies();
    List<String> warnings = new ArrayList<>(check.warnings());
    policies.map(decider.principals()::shortfalls).ifPresent(warnings::addAll);
    return members(
        "isValid", policies.isPresent(),
        "refusals", check.refusals().stream().map(DraftPages::message).toList(),
        "warnings", warnings.stream().map(DraftPages::message).toList(),
        "changes",
            policies
                .map(draft -> draft.changesFrom(decider.versions().current()))
                .orElse(List.of()));
  }

  private static Map<String, @Nullable Object> message(String text) {
    Matcher line = LINE.matcher(text);
    return members("text", text, "line", line.matches() ? line.group(1) : null);
  }

  private Reply save(Visit visit) {
    String yaml = visit.typed("yaml");
    String me = visit.person().name();
    Draft draft = drafts.latest(visit.id()).orElse(null);
    long read = visit.number("revision", 0);
    try {
      requireStorable(yaml);
    } catch (FormatException e) {
      return editor(
              drafts.revision(visit.id(), read).orElseGet(() -> lookup.latest(visit)), yaml, null)
          .withProblem(422, "The text is not saved, because " + e.getMessage() + '.');
    }
    if (draft == null) {
      String inForce = decider.versions().current().version();
      return Reply.redirect(
          "/drafts/" + drafts.create("Text of draft " + visit.id(), inForce, yaml, me),
          Notice.RESCUED);
    }
    if (yaml.equals(draft.yaml())
        || (read == draft.revision() && drafts.save(draft, draft.base(), yaml, me))) {
      return Reply.redirect("/drafts/" + draft.id(), Notice.SAVED);
    }
    Draft theirs = lookup.latest(visit);
    Optional<PolicySet> before =
        drafts.revision(draft.id(), read).flatMap(old -> PolicyCheck.of(old.yaml()).policies());
    List<String> changes =
        PolicyCheck.of(theirs.yaml())
            .policies()
            .flatMap(now -> before.map(now::changesFrom))
            .orElse(List.of());
    return editor(
            theirs, yaml, members("changes", changes, "lines", theirs.yaml().lines().toList()))
        .withProblem(
            409,
            "Your text is not saved, because "
                + theirs.savedBy()
                + " saved this draft while you were editing.");
  }

  private Reply delete(Visit visit) {
    if (!drafts.delete(visit.id(), visit.number("revision", 0))) {
      Draft draft = lookup.latest(visit);
      return editor(draft, draft.yaml(), null)
          .withProblem(
              409,
              "It is not deleted, because "
                  + draft.savedBy()
                  + " has saved it since you opened it.");
    }
    backtests.forget(visit.id());
    return Reply.redirect("/drafts", Notice.DELETED);
  }
}
