package dev.boundpermit.cli;

import dev.boundpermit.agent.JournalFile;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that work on an agent's journal. */
final class CallCommands {
  private CallCommands() {}

  private abstract static class OnJournal extends Subcommand {
    @Option(
        names = "--state",
        required = true,
        paramLabel = "FILE",
        description = "The journal of a sidecar, an MCP gateway or a Java agent.")
    Path state;

    OnJournal(Terminal terminal) {
      super(terminal);
    }
  }

  @Command(
      name = "list",
      description = "Lists the calls that are waiting, running, in doubt or not yet reported.")
  static final class Listing extends OnJournal {
    Listing(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() {
      try (JournalFile journal = JournalFile.open(state)) {
        List<JournalFile.Call> calls = journal.unfinished();
        if (json) {
          terminal.json(calls.stream().map(Listing::asJson).toList());
        } else if (calls.isEmpty()) {
          terminal.line("Every call is finished.");
        } else {
          terminal.table(
              List.of("CALL", "STATE", "SINCE", "INTENT", "PERMIT", "TYPE", "PARAMS"),
              calls.stream().map(Listing::asRow).toList());
        }
      }
      return Exit.OK;
    }

    private static List<Object> asRow(JournalFile.Call call) {
      return List.of(
          call.id(),
          call.state(),
          call.createdAt().truncatedTo(ChronoUnit.SECONDS),
          call.intentId().isPresent() ? call.intentId().getAsLong() : "-",
          call.permitId().orElse("-"),
          call.actionType(),
          Text.shorten(call.params()));
    }

    private static Map<String, @Nullable Object> asJson(JournalFile.Call call) {
      return JsonValues.members(
          "id", call.id(),
          "state", call.state(),
          "detail", call.detail(),
          "created_at", call.createdAt().toString(),
          "idempotency_key", call.idempotencyKey().orElse(null),
          "intent_id", call.intentId().isPresent() ? call.intentId().getAsLong() : null,
          "permit_id", call.permitId().orElse(null),
          "action_type", call.actionType(),
          "params", StrictJson.object(call.params(), JsonLimits.HIGHEST));
    }
  }

  @Command(name = "settle", description = "Records what you have found out about a call in doubt.")
  static final class Settle extends OnJournal {
    @Parameters(paramLabel = "CALL", description = "The call's id.")
    private String id;

    @Option(names = "--done", description = "The action was carried out.")
    private boolean done;

    @Option(
        names = "--not-done",
        description = "The action was not carried out, and no longer can be.")
    private boolean notDone;

    Settle(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() {
      if (done == notDone) {
        throw new FormatException("give either --done or --not-done");
      }
      try (JournalFile journal = JournalFile.open(state)) {
        journal.settle(id, done);
      }
      return say(
          members("settled", id, "outcome", done ? "done" : "not_done"),
          done
              ? "The call is settled as done. Sent again, it is told so, and does not run."
              : "The call is settled as not done. To try it again, send it with a new idempotency key, if it had one."
                  + " Its cost stays spent until an admin runs permit decider release.");
    }
  }

  @Command(
      name = "forget",
      description = "Forgets a call that is in doubt, so that the same call can run again.")
  static final class Forget extends OnJournal {
    @Parameters(paramLabel = "CALL", description = "The call's id.")
    private String id;

    Forget(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() {
      try (JournalFile journal = JournalFile.open(state)) {
        journal.forget(id);
      }
      return say(
          members("forgotten", id),
          "The call is forgotten. Sent again, it is a new action, unless the decider still knows its idempotency key.");
    }
  }
}
