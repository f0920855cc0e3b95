package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.Peer.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command as a process of its own. */
@Tag("once")
class GatewayProcessTest extends ScriptedGateway {
  @Test
  void aSignalEndsAStubbornServerAndItsCallIsReportedAsInDoubt() throws Exception {
    List<String> stubborn = new ArrayList<>(server.command);
    stubborn.set(2, "trap '' TERM; " + stubborn.get(2));
    Process process =
        new ProcessBuilder(RealMcp.gateway(folder, decider, "--", stubborn))
            .redirectError(folder.resolve("errors").toFile())
            .start();
    try (Peer client = new Peer(process.getOutputStream())) {
      client.listenTo(process::getInputStream);
      client.call(1, "pay", "{}");
      assertThat(server.next().method()).isEqualTo("tools/call");
      List<ProcessHandle> children = process.children().toList();

      process.toHandle().destroy();

      assertThat(text(client.next())).contains("not known");
      assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
      assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive);
      assertThat(decider.reports()).containsExactly("timeout");
      assertThat(folder.resolve("errors")).content().contains("permit calls list --state");
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void theDefaultJournalDoesNotDependOnTheCommandAndIsCheckedAtTheStart() throws Exception {
    assertThat(startedWith("cat").output()).contains("starting a new journal");
    assertThat(startedWith("env", "cat").output()).doesNotContain("journal");

    Files.writeString(folder.resolve("state/boundpermit/mcp/calls.db"), "x".repeat(1000));
    ChildProcess damaged = startedWith("cat");
    assertThat(damaged.output()).contains("calls.db");
    assertThat(damaged.exitCode()).isNotZero();
  }

  /** Runs a gateway whose client leaves at once. */
  private ChildProcess startedWith(String... command) throws IOException {
    ChildProcess process =
        ChildProcess.start(
            folder,
            "sh",
            "-c",
            "exec \"$@\" </dev/null",
            "sh",
            RealMcp.gateway(folder, decider, "--", List.of(command)));
    var unused = process.exitCode();
    return process;
  }
}
