package dev.boundpermit.cli;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.route.DerivedAction;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "action",
    description = "Prints the type and the action that a recipient will find in a request.")
final class ActionCommand extends Subcommand {
  @Mixin private DerivationOptions request;

  ActionCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    DerivedAction derived = request.derive(terminal).derived();
    Action action = derived.action();
    if (json) {
      terminal.json(
          members("type", derived.type(), "action", action.members(), "digest", action.digest()));
    } else {
      terminal.line(derived.type());
      terminal.json(action.members());
    }
    return Exit.OK;
  }
}
