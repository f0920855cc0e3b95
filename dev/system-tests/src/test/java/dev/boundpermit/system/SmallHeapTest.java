package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Ports;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The filter in a process with 128 MB, which ends if they run out. */
@NeedsServers
@Tag("load")
class SmallHeapTest {
  @ParameterizedTest
  @EnumSource
  @Execution(ExecutionMode.CONCURRENT)
  void largeAndSlowBodiesAreTurnedAway(Container container, @TempDir Path folder) throws Exception {
    Agent agent = new Agent();
    agent.save(folder);
    int port = Ports.claim();
    try (ChildProcess node = Node.start(folder, container, port, "jdbc:sqlite:permits.db")) {
      OversizedAndSlowBodies.turnedAwayBy(port, agent);
      assertThat(node.isAlive()).isTrue();
    }
    assertThat(Node.effects(folder)).hasSize(1);
  }
}
