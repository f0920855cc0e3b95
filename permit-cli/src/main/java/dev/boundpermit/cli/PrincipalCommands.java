package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.ChangeRequest;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that manage the decider's principals: its agents and people. */
final class PrincipalCommands {
  private static final String ROLES = "decide (an agent), approve, admin or audit.";

  private PrincipalCommands() {}

  /** A command about one principal. */
  abstract static class OfOne extends AdminCommands.Named {
    @Parameters(paramLabel = "NAME", description = "The principal's name.")
    String principal;

    OfOne(Terminal terminal) {
      super(terminal);
    }

    /** The key is alone on standard output, so that a script can take it. */
    final int printKey(String key, String remark) {
      if (terminal.isWatched()) {
        terminal.warn(remark + " Its key is shown only this once.");
      }
      return say(members("name", principal, "key", key), key);
    }
  }

  /** The options that say which groups and presenter's keys a principal has. */
  static final class Membership {
    @Option(
        names = "--group",
        paramLabel = "GROUP",
        split = ",",
        description = "A group that it is in. May be repeated.")
    private List<String> groups = new ArrayList<>();

    @Option(
        names = "--presenter",
        paramLabel = "PUBLIC.jwk",
        description = "The only key that an agent's permits may be bound to. May be repeated.")
    private List<Path> presenters = new ArrayList<>();

    List<String> thumbprints() throws IOException {
      List<String> thumbprints = new ArrayList<>();
      for (Path presenter : presenters) {
        thumbprints.add(VerificationKey.load(presenter).thumbprint());
      }
      return thumbprints;
    }
  }

  @Command(
      name = "add",
      description =
          "Adds an agent or a person, and prints its bearer key once. It creates the database if there is none.")
  static final class Add extends OfOne {
    @Option(names = "--role", required = true, paramLabel = "ROLE", description = ROLES)
    private String role;

    @Mixin private Membership membership;

    Add(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Principal.Settings settings =
          Principal.Settings.of(role(role))
              .inGroups(membership.groups)
              .tiedTo(membership.thumbprints());
      return writer.with(
          terminal,
          () -> Decider.builder().createIfMissing(),
          (decider, by) -> {
            boolean hasPolicies = !decider.versions().receipts().isEmpty();
            int exit =
                printKey(
                    decider.principals().add(principal, settings, by), principal + " is added.");
            if (!hasPolicies) {
              terminal.warn(
                  "no decider has started on this database yet; if you meant one that has, check --db");
            }
            return exit;
          });
    }
  }

  @Command(
      name = "change",
      description =
          "Replaces a principal's role, groups or presenter's keys. What you leave out stays as it is.")
  static final class Change extends OfOne {
    @Option(names = "--role", paramLabel = "ROLE", description = ROLES)
    private @Nullable String role;

    @Mixin private Membership membership;

    @Option(names = "--no-groups", description = "Take it out of every group.")
    private boolean noGroups;

    @Option(names = "--no-presenter", description = "Let each request name the key of its permit.")
    private boolean noPresenter;

    Change(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      List<String> thumbprints = membership.thumbprints();
      if ((noGroups && !membership.groups.isEmpty()) || (noPresenter && !thumbprints.isEmpty())) {
        throw new FormatException(
            "--group and --presenter replace what it has, so neither goes with its --no- form");
      }
      return writer.with(
          terminal,
          (decider, by) -> {
            Principal before = existing(decider);
            decider
                .principals()
                .change(
                    principal,
                    Principal.Settings.of(role == null ? before.role() : role(role))
                        .inGroups(
                            noGroups || !membership.groups.isEmpty()
                                ? membership.groups
                                : before.groups())
                        .tiedTo(
                            noPresenter || !thumbprints.isEmpty()
                                ? thumbprints
                                : before.presenterThumbprints()),
                    by);
            Principal after = existing(decider);
            return say(
                PrincipalCommands.json(after),
                principal
                    + " has the role "
                    + after.role().code()
                    + ". Groups: "
                    + orNone(after.groups())
                    + '.');
          });
    }

    private Principal existing(Decider decider) {
      return decider
          .principals()
          .find(principal)
          .orElseThrow(() -> new FormatException("there is no principal " + quote(principal)));
    }
  }

  @Command(
      name = "rotate",
      description =
          "Prints a new bearer key for a principal. Its earlier keys last for the overlap.")
  static final class Rotate extends OfOne {
    private static final Pattern SPAN = Pattern.compile("([0-9]{1,9})([smhd]?)");
    private static final Map<String, ChronoUnit> UNITS =
        Map.of("m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    @Option(
        names = "--overlap",
        paramLabel = "TIME",
        description =
            "In seconds, or such as 10m, 24h or 7d. Give 0 if a key has leaked. Default: 24h.")
    private String overlap = "24h";

    Rotate(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Matcher span = SPAN.matcher(overlap);
      if (!span.matches()) {
        throw new FormatException(
            "--overlap takes a number of seconds, or a time such as 10m, 24h or 7d");
      }
      Duration time =
          Duration.of(
              Long.parseLong(span.group(1)), UNITS.getOrDefault(span.group(2), ChronoUnit.SECONDS));
      return printKey(
          writer.with(terminal, (decider, by) -> decider.principals().rotate(principal, time, by)),
          "The earlier keys of "
              + principal
              + (time.isZero() ? " no longer work." : " work for at most " + overlap + " more."));
    }
  }

  @Command(name = "remove", description = "Ends all of a principal's keys at once.")
  static final class Remove extends OfOne {
    Remove(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          (decider, by) -> {
            decider.principals().remove(principal, by);
            return say(members("name", principal, "removed", true), principal + " is removed.");
          });
    }
  }

  @Command(name = "list", description = "Lists the principals.")
  static final class Listing extends Subcommand {
    @Mixin private DeciderDatabase database;

    Listing(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      List<Principal> all =
          database.with(
              decider -> {
                decider.principals().shortfalls().forEach(terminal::warn);
                return decider.principals().list();
              });
      if (json || all.isEmpty()) {
        return say(all.stream().map(PrincipalCommands::json).toList(), "There is no principal.");
      }
      terminal.table(
          List.of("NAME", "ROLE", "GROUPS", "PRESENTER'S KEYS", "EARLIER KEYS END"),
          all.stream()
              .map(
                  one ->
                      List.of(
                          one.name(),
                          one.role().code(),
                          orNone(one.groups()),
                          orNone(one.presenterThumbprints()),
                          orNone(expiries(one))))
              .toList());
      return Exit.OK;
    }
  }

  @Command(
      name = "change-requests",
      description = "Lists the changes that wait for a second admin.")
  static final class Requests extends Subcommand {
    @Mixin private DeciderDatabase database;

    Requests(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      List<ChangeRequest> all = database.with(Decider::changeRequests);
      if (json || all.isEmpty()) {
        return say(
            all.stream()
                .map(
                    one ->
                        members(
                            "description",
                            one.description(),
                            "changes",
                            one.changes(),
                            "by",
                            one.by(),
                            "expires_at",
                            one.expiresAt().toString()))
                .toList(),
            "No change waits for a second admin.");
      }
      for (ChangeRequest one : all) {
        terminal.line(
            one.by()
                + " asks to "
                + one.description()
                + ". A second admin has until "
                + one.expiresAt().truncatedTo(ChronoUnit.SECONDS)
                + '.');
        one.changes().forEach(change -> terminal.line("    " + change));
      }
      return Exit.OK;
    }
  }

  private static Role role(String code) {
    return Stream.of(Role.values())
        .filter(role -> role.code().equals(code))
        .findFirst()
        .orElseThrow(() -> new FormatException("--role takes " + ROLES));
  }

  private static Map<String, @Nullable Object> json(Principal one) {
    return Subcommand.members(
        "name",
        one.name(),
        "role",
        one.role().code(),
        "groups",
        one.groups(),
        "presenter_key_thumbprints",
        one.presenterThumbprints(),
        "earlier_keys_expire",
        expiries(one));
  }

  private static List<String> expiries(Principal one) {
    return one.earlierKeysExpire().stream().map(Instant::toString).toList();
  }

  private static String orNone(List<String> words) {
    return words.isEmpty() ? "none" : String.join(",", words);
  }
}
