package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.server.decider.DecisionBody;
import dev.boundpermit.server.decider.ResponseJson;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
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

    Named(Terminal terminal) {
      super(terminal);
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
      Decision released = writer.with(terminal, (decider, by) -> decider.release(id, by, force));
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
          (decider, by) -> {
            decider.setZone(parse(zone), by);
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
          (decider, by) -> {
            int denied = decider.markRestored(by);
            return say(
                members("kill_switch", true, "approvals_denied", denied),
                "The kill switch is on. Approvals denied: "
                    + denied
                    + ". What was permitted after the backup is forgotten, so check your recipients'"
                    + " records before you turn the switch off."
                    + (decider.anchors().stopped().isPresent()
                        ? " Anchors are stopped too; see permit decider anchor --help."
                        : ""));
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
          (decider, by) -> {
            boolean on = state == null ? decider.killSwitch() : state.equals("on");
            int revoked = state == null ? 0 : decider.setKillSwitch(on, by);
            return say(
                members("kill_switch", on, "revoked", revoked),
                "The kill switch is "
                    + (on ? "on." : "off.")
                    + (revoked > 0 ? " Permits revoked: " + revoked + '.' : ""));
          });
    }
  }
}
