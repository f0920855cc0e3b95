package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Principals;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Notice;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Visit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agents and people, and their keys. A new key is shown once, and never stored. */
public record PrincipalPages(Decider decider) {
  private static final Pattern REQUEST =
      Pattern.compile(
          "(add|give|remove|rotate the key of) ([^ ,]+)(?:(?: with)? the role (\\w+) and (?:no group|the groups? (.*))|, with .*)?");
  private static final String UNCHANGED = "Nothing is changed.";
  private static final Map<String, String> ROLES =
      Field.choices(
          "APPROVE",
          "Approver: grants and denies",
          "AUDIT",
          "Auditor: only reads",
          "ADMIN",
          "Admin: does everything",
          "DECIDE",
          "Agent: asks for decisions");
  private static final Map<String, String> OVERLAPS =
      Field.choices(
          "PT24H", "For 24 hours", "PT168H", "For 7 days", "PT0S", "No longer, as after a leak");

  public List<Route> routes() {
    return List.of(
        Route.get("/principals", Route.AUDITORS, visit -> list(visit, Map.of())),
        Route.post("/principals", Route.ADMINS, this::add),
        Route.get("/principal", Route.ADMINS, visit -> one(visit, Map.of())),
        Route.post("/principal", Route.ADMINS, this::change));
  }

  static List<Map<String, @Nullable Object>> requests(Decider decider) {
    return decider.changeRequests().stream()
        .map(
            request ->
                members(
                    "by",
                    request.by(),
                    "description",
                    request.description().replaceFirst("(?<=version [0-9a-f]{12})[0-9a-f]+", ""),
                    "link",
                    formOf(request.description()),
                    "expires",
                    Shown.time(request.expiresAt())))
        .toList();
  }

  /** Returns the page on which a second admin can do the same, filled in as far as can be. */
  private static String formOf(String description) {
    Matcher asked = REQUEST.matcher(description);
    if (!asked.matches()) {
      return "/drafts";
    }
    Map<String, String> values = new HashMap<>(Map.of("name", asked.group(2)));
    if (asked.group(3) != null) {
      values.putAll(
          Map.of(
              "action",
              "change",
              "role",
              asked.group(3).toUpperCase(Locale.ROOT),
              "groups",
              Objects.toString(asked.group(4), " ")));
    }
    return Visit.link(asked.group(1).equals("add") ? "/principals" : "/principal", values);
  }

  private Reply.Page list(Visit visit, Map<String, String> errors) {
    List<Field> fields = new ArrayList<>(settingFields(visit.values(), errors));
    fields.add(
        0,
        Field.text("name", "Name", visit.values())
            .hint(
                "For a person who signs in through your provider, the name that it sends, such as an email address.")
            .errors(errors));
    return Reply.page(
        "principals",
        "Principals",
        "principals",
        "requests",
        requests(decider),
        "shortfalls",
        decider.principals().shortfalls().stream().map(Shown::sentence).toList(),
        "fields",
        fields,
        "principals",
        decider.principals().list().stream()
            .map(
                one ->
                    members(
                        "name", one.name(),
                        "link", Visit.link("/principal", Map.of("name", one.name())),
                        "role", ROLES.getOrDefault(one.role().name(), "").replaceFirst(":.*", ""),
                        "groups", String.join(", ", one.groups()),
                        "isTied", !one.presenterThumbprints().isEmpty(),
                        "earlierKeys", one.earlierKeysExpire().stream().map(Shown::time).toList()))
            .toList());
  }

  private static List<Field> settingFields(Map<String, String> values, Map<String, String> errors) {
    return List.of(
        Field.select("role", "Role", values, ROLES).errors(errors),
        Field.text("groups", "Groups", values)
            .hint("With commas. The rules name them.")
            .errors(errors),
        Field.of("textarea", "presenters", "An agent's signing keys", values)
            .hint(
                "Optional. Its permits then work only with these. Give a public JWK or its thumbprint on each line.")
            .errors(errors));
  }

  private Reply.Page one(Visit visit, Map<String, String> errors) {
    Principal principal =
        decider
            .principals()
            .find(visit.value("name"))
            .orElseThrow(() -> new Problem(404, "There is no such principal."));
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                "role",
                principal.role().name(),
                "groups",
                String.join(", ", principal.groups()),
                "presenters",
                String.join("\n", principal.presenterThumbprints())));
    if (visit.value("action").equals("change")) {
      values.putAll(visit.values());
    }
    return Reply.page(
        "principals",
        principal.name(),
        "principal",
        "name",
        principal.name(),
        "requests",
        requests(decider),
        "read",
        settingsText(principal),
        "fields",
        settingFields(values, errors),
        "overlap",
        Field.select("overlap", "Its earlier keys work", visit.values(), OVERLAPS),
        "sure",
        Field.of("checkbox", "sure", "Remove " + principal.name() + " for good", visit.values())
            .errors(errors));
  }

  /**
   * Stands for a principal as a form showed it, so that the form cannot undo a later change unseen.
   */
  private static String settingsText(Principal principal) {
    return Digests.ofTuple(
        principal.reference(),
        principal.role().name(),
        principal.groups().toString(),
        principal.presenterThumbprints().toString());
  }

  /** Returns nothing, and names the field that is wrong, if they cannot be read. */
  private static Optional<Principal.Settings> settings(Visit visit, Map<String, String> errors) {
    String field = "role";
    try {
      if (!ROLES.containsKey(visit.value(field))) {
        throw new FormatException("there is no such role");
      }
      Principal.Settings settings = Principal.Settings.of(Role.valueOf(visit.value(field)));
      field = "groups";
      settings = settings.inGroups(parts(visit.value(field), ","));
      field = "presenters";
      return Optional.of(
          settings.tiedTo(
              parts(visit.value(field), "\n").stream()
                  .map(key -> key.startsWith("{") ? VerificationKey.parse(key).thumbprint() : key)
                  .toList()));
    } catch (FormatException e) {
      errors.put(field, Problem.sentence(e.getMessage()));
      return Optional.empty();
    }
  }

  private static List<String> parts(String text, String separator) {
    return Stream.of(text.split(separator, -1))
        .map(String::strip)
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private Reply add(Visit visit) {
    Map<String, String> errors = new HashMap<>();
    Optional<Principal.Settings> settings = settings(visit, errors);
    try {
      if (settings.isPresent()) {
        return newKey(
            visit,
            decider.principals().add(visit.value("name"), settings.get(), visit.person().actor()));
      }
    } catch (FormatException e) {
      errors.put("name", Problem.sentence(e.getMessage()));
    } catch (DeciderException e) {
      return refused(e, () -> list(visit, errors));
    }
    return list(visit, errors).withProblem(422, "Nobody was added.");
  }

  private Reply change(Visit visit) {
    Map<String, String> errors = new HashMap<>();
    String name = visit.value("name");
    Actor me = visit.person().actor();
    Principals principals = decider.principals();
    Principal now =
        principals.find(name).orElseThrow(() -> new Problem(404, "There is no such principal."));
    if (!settingsText(now).equals(visit.value("read"))) {
      return one(visit, errors)
          .withProblem(
              409,
              UNCHANGED
                  + " Since you opened this page, "
                  + name
                  + " has got the role "
                  + now.role().code()
                  + " and the groups "
                  + now.groups()
                  + '.');
    }
    try {
      switch (visit.value("action")) {
        case "rotate" -> {
          if (!OVERLAPS.containsKey(visit.value("overlap"))) {
            throw new Problem(400, "There is no such overlap.");
          }
          return newKey(visit, principals.rotate(name, Duration.parse(visit.value("overlap")), me));
        }
        case "remove" -> {
          if (visit.value("sure").isEmpty()) {
            errors.put("sure", "Tick this to confirm.");
          } else {
            principals.remove(name, me);
          }
        }
        default ->
            settings(visit, errors).ifPresent(settings -> principals.change(name, settings, me));
      }
    } catch (DeciderException e) {
      return refused(e, () -> one(visit, errors));
    }
    return errors.isEmpty()
        ? Reply.redirect("/principals", Notice.RECORDED)
        : one(visit, errors).withProblem(422, UNCHANGED);
  }

  private static Reply refused(DeciderException refusal, Supplier<Reply.Page> form) {
    return refusal.kind() == DeciderException.Kind.AWAITS_SECOND_ADMIN
        ? Reply.redirect("/principals", Notice.AWAITS_SECOND_ADMIN)
        : form.get().withRefusal(UNCHANGED, refusal);
  }

  private static Reply newKey(Visit visit, String key) {
    return Reply.page("principals", "New key", "new-key", "name", visit.value("name"), "key", key);
  }
}
