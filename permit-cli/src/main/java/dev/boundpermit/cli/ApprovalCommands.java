package dev.boundpermit.cli;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.server.decider.ApprovalBody;
import dev.boundpermit.server.decider.ResponseJson;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that list and answer proposals. */
final class ApprovalCommands {
  private ApprovalCommands() {}

  /** A command that answers one proposal. */
  abstract static class Answering extends AdminCommands.Named {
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

  @Command(
      name = "grant",
      description =
          "Adds your grant. With enough grants, the proposer can decide again with approval_ref, once.")
  static final class Granting extends Answering {
    Granting(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return writer.with(
          terminal,
          (decider, by) -> {
            if (decider.approvals().grant(id, by, comment) == Approval.State.GRANTED) {
              return say(
                  members("status", "approved", "approval_id", id),
                  "Approval " + id + " is granted.");
            }
            return say(
                members("status", "pending", "approval_id", id),
                "Your grant is recorded, and approval "
                    + id
                    + " is still pending. "
                    + ApprovalView.needs(decider.approvals().get(id)));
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
          (decider, by) -> {
            decider.approvals().deny(id, by, comment);
            return say(
                members("status", "denied", "approval_id", id), "Approval " + id + " is denied.");
          });
    }
  }
}
