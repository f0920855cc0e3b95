package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.server.decider.ApprovalBody;
import dev.boundpermit.server.decider.DecisionBody;
import dev.boundpermit.server.decider.ResponseJson;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands by which a person steps in. They work on the database, so no node need be up. */
final class AdminCommands {
  private AdminCommands() {}

  /** A command that leaves a name in the ledger. */
  abstract static class Named extends Subcommand {
    @Mixin DeciderWriter writer;

    @Option(
        names = "--name",
        paramLabel = "NAME",
        description = "Who does it. Default: your login.")
    String name = System.getProperty("user.name");

    Named(Terminal terminal) {
      super(terminal);
    }
  }

  /** A command that answers one proposal. */
  abstract static class Answering extends Named {
    @Parameters(paramLabel = "ID", description = "The approval_id.")
    long id;

    @Option(
        names = "--comment",
        paramLabel = "TEXT",
        description = "Why. The proposer can read it.")
    String comment = "";

    Answering(Terminal terminal) {
      super(terminal);
    }
  }

  @Command(
      name = "list",
      aliases = "show",
      description =
          "Lists the proposals that are pending, the newest first, or shows one in any state.")
  static final class Pending extends Subcommand {
    @Parameters(
        paramLabel = "ID",
        arity = "0..1",
        description = "The approval_id of the one to show.")
    private @Nullable Long id;

    @Mixin private DeciderDatabase database;

    Pending(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Long chosen = id;
      if (chosen != null) {
        Approval approval = database.with(decider -> decider.approvals().get(chosen));
        if (json) {
          terminal.line(ResponseJson.write(ApprovalBody.of(approval)));
        } else {
          new ApprovalView(terminal).print(approval);
        }
        return Exit.OK;
      }
      List<Approval> all =
          database.with(
              decider ->
                  Stream.iterate(
                          decider.approvals().pending(),
                          page -> !page.isEmpty(),
                          page -> decider.approvals().pendingBefore(page.get(page.size() - 1).id()))
                      .flatMap(List::stream)
                      .toList());
      if (json) {
        terminal.line(ResponseJson.write(all.stream().map(ApprovalBody::of).toList()));
      } else if (all.isEmpty()) {
        terminal.line("No proposal is pending.");
      } else {
        all.forEach(new ApprovalView(terminal)::print);
      }
      return Exit.OK;
    }
  }

  @Command(name = "grant", description = "Lets the proposer decide again with approval_ref, once.")
  static final class Granting extends Answering {
    Granting(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          decider -> {
            decider.approvals().grant(id, name, comment);
            return say(
                members("status", "approved", "approval_id", id),
                "Approval " + id + " is granted.");
          });
    }
  }

  @Command(
      name = "deny",
      description = "Ends a proposal, or takes back a grant that is not used yet.")
  static final class Denying extends Answering {
    Denying(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          decider -> {
            decider.approvals().deny(id, name, comment);
            return say(
                members("status", "denied", "approval_id", id), "Approval " + id + " is denied.");
          });
    }
  }

  @Command(
      name = "release",
      description = "Gives back the money of an action that you have found to have had no effect.")
  static final class Release extends Named {
    @Parameters(paramLabel = "ID", description = "The intent_audit_id.")
    private long id;

    @Option(names = "--force", description = "Do not wait until its permit can no longer be used.")
    private boolean force;

    Release(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      Decision released =
          writer.with(
              terminal,
              decider -> force ? decider.forceRelease(id, name) : decider.release(id, name));
      terminal.line(
          json
              ? ResponseJson.write(DecisionBody.of(released))
              : "The money of intent " + id + " is released.");
      return Exit.OK;
    }
  }

  @Command(
      name = "zone",
      description =
          "Changes the zone of days and months. What was spent today and this month stays spent.")
  static final class Zone extends Named {
    @Parameters(paramLabel = "ZONE", description = "Such as Europe/Berlin.")
    private String zone;

    Zone(Terminal terminal) {
      super(terminal);
    }

    static ZoneId parse(String zone) {
      try {
        return ZoneId.of(zone);
      } catch (DateTimeException e) {
        throw new FormatException(quote(zone) + " is not a zone such as Europe/Berlin or UTC", e);
      }
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          decider -> {
            decider.setZone(parse(zone), name);
            return say(members("zone", zone), "Days and months are now those of " + zone + '.');
          });
    }
  }

  @Command(
      name = "restored",
      description =
          "After a restore from a backup: turns the kill switch on, and denies every open approval.")
  static final class Restored extends Named {
    Restored(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          decider -> {
            int denied = decider.markRestored(name);
            return say(
                members("kill_switch", true, "approvals_denied", denied),
                "The kill switch is on. Approvals denied: "
                    + denied
                    + ". What was permitted after the backup is forgotten, so check your recipients'"
                    + " records before you turn the switch off.");
          });
    }
  }

  @Command(
      name = "killswitch",
      aliases = "kill-switch",
      description =
          "Shows or sets the kill switch. On, it revokes the status-checked permits that are out.")
  static final class KillSwitch extends Named {
    @Parameters(
        paramLabel = "on|off",
        arity = "0..1",
        description = "Leave it out to see the state.")
    private @Nullable String state;

    KillSwitch(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      if (state != null && !List.of("on", "off").contains(state)) {
        throw new FormatException("the kill switch is on or off");
      }
      return writer.with(
          terminal,
          decider -> {
            boolean on = state == null ? decider.killSwitch() : state.equals("on");
            int revoked = state == null ? 0 : decider.setKillSwitch(on, name);
            return say(
                members("kill_switch", on, "revoked", revoked),
                "The kill switch is "
                    + (on ? "on." : "off.")
                    + (revoked > 0 ? " Permits revoked: " + revoked + '.' : ""));
          });
    }
  }
}
