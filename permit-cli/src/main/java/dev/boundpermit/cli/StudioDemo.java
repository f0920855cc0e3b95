package dev.boundpermit.cli;

import dev.boundpermit.cli.demo.DemoCompany;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.studio.StudioServer;
import dev.boundpermit.server.studio.StudioSettings;
import dev.boundpermit.server.studio.store.Drafts;
import dev.boundpermit.server.studio.store.StudioDatabase;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Serves the Studio of a made-up company on loopback, until the process is stopped. */
record StudioDemo(Subcommand command, int port) {
  private static final long CLOSE_SECONDS = 5;

  /**
   * @param ended is counted down once the caller has tidied the folder away
   */
  void run(Path folder, CountDownLatch ended) throws Exception {
    Terminal terminal = command.terminal;
    try (DemoCompany company = new DemoCompany(folder.resolve("decider.db"));
        StudioDatabase store = StudioDatabase.sqlite(folder.resolve("studio.db"));
        StudioServer server =
            new StudioServer(
                ServerSettings.of(new ListenAddress("127.0.0.1", port)),
                new StudioSettings(
                    null,
                    company.key(),
                    List.of(company.key().verificationKey()),
                    null,
                    Clock.systemUTC()),
                company.decider(),
                store)) {
      new Drafts(store, Clock.systemUTC())
          .saveSource(company.decider().versions().current().version(), company.policies());
      String url = server.start(terminal::warn);
      company.start(terminal::warn);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, ended)));
      announce(url, company.people());
      server.join();
    }
  }

  private void announce(String url, List<DemoCompany.Person> people) {
    Terminal terminal = command.terminal;
    if (command.json) {
      terminal.json(
          Subcommand.members(
              "listening",
              url,
              "people",
              people.stream()
                  .map(
                      one ->
                          Subcommand.members(
                              "name", one.name(), "role", one.role().code(), "key", one.key()))
                  .toList()));
      return;
    }
    terminal.line("The Studio of a made-up shop is listening on " + url);
    terminal.line(
        "Its agents are at work, and some of them wait for you. Sign in with one of these keys:");
    terminal.line("");
    terminal.table(
        List.of("NAME", "ROLE", "KEY"),
        people.stream().map(one -> List.of(one.name(), one.role().code(), one.key())).toList());
    terminal.line("");
    terminal.line("Press Ctrl-C to stop. Nothing is kept.");
  }

  private static void stop(StudioServer server, CountDownLatch ended) {
    server.close();
    try {
      var unused = ended.await(CLOSE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
