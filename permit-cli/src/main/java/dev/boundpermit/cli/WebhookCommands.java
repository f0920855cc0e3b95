package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.WebhookBacklog;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that show and clear the backlogs of webhook endpoints. They send nothing. */
@Command(description = "Shows and clears the events that webhook endpoints have not accepted.")
final class WebhookCommands {
  private WebhookCommands() {}

  static CommandLine group(Terminal terminal) {
    return new CommandLine(new WebhookCommands())
        .addSubcommand(new Backlogs(terminal))
        .addSubcommand(new Retry(terminal))
        .addSubcommand(new Discard(terminal))
        .addSubcommand(new Remove(terminal));
  }

  @Command(name = "list", description = "Lists the endpoints, and how far behind each is.")
  static final class Backlogs extends Subcommand {
    @Mixin private DeciderDatabase database;

    Backlogs(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      List<WebhookBacklog> backlogs = database.with(decider -> decider.webhooks().backlogs());
      if (json) {
        terminal.json(backlogs.stream().map(Backlogs::asJson).toList());
      } else {
        terminal.table(
            List.of("ENDPOINT", "WAITING", "FAILED", "DELAY", "LAST FAILURE"),
            backlogs.stream().map(Backlogs::asCells).toList());
      }
      return Exit.OK;
    }

    private static Map<String, @Nullable Object> asJson(WebhookBacklog backlog) {
      return JsonValues.members(
          "endpoint", backlog.endpoint(),
          "waiting", backlog.waiting(),
          "failed", backlog.failed(),
          "delay_seconds", backlog.delay().toSeconds(),
          "last_failure", backlog.lastFailure().orElse(null));
    }

    private static List<Object> asCells(WebhookBacklog backlog) {
      return List.of(
          backlog.endpoint(),
          backlog.waiting(),
          backlog.failed(),
          backlog.delay().toSeconds() + " s",
          backlog.lastFailure().orElse(""));
    }
  }

  /** A command that changes one endpoint's backlog. It adds no row, so it needs no key. */
  abstract static class Change extends Subcommand {
    @Mixin DeciderDatabase database;

    @Parameters(paramLabel = "NAME", description = "The endpoint's name.")
    String endpoint = "";

    Change(Terminal terminal) {
      super(terminal);
    }
  }

  @Command(
      name = "retry",
      description = "Has an endpoint's waiting and failed events sent now, by a running node.")
  static final class Retry extends Change {
    Retry(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      int events = database.with(decider -> decider.webhooks().retry(endpoint));
      return say(members("retried", events), "Events that will be sent again: " + events + '.');
    }
  }

  @Command(
      name = "discard",
      description = "Gives up an endpoint's failed events, which have had their last attempt.")
  static final class Discard extends Change {
    Discard(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      int events = database.with(decider -> decider.webhooks().discardFailed(endpoint));
      return say(members("discarded", events), "Failed events that were given up: " + events + '.');
    }
  }

  @Command(
      name = "remove",
      description =
          "Forgets an endpoint and its undelivered events. Take it out of every node's --webhooks first.")
  static final class Remove extends Change {
    Remove(Terminal terminal) {
      super(terminal);
    }

    @Override
    public Integer call() throws Exception {
      return database.with(
          decider -> {
            decider.webhooks().remove(endpoint);
            return say(members("removed", endpoint), "The endpoint " + endpoint + " is removed.");
          });
    }
  }
}
