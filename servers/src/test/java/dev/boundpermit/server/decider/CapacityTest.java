package dev.boundpermit.server.decider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Role;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CapacityTest {
  private final Capacity capacity = new Capacity(Duration.ofHours(1));
  private final KeyHolder admin =
      new KeyHolder(Role.ADMIN, Caller.named("admin"), Actor.named("admin"), null);
  private final KeyHolder agent =
      new KeyHolder(Role.DECIDE, Caller.named("agent"), Actor.named("agent"), null);

  @Test
  void anAdminsWriteWaitsForNoneOfItsReads() {
    for (int i = 0; i < 100; i++) {
      var unused = capacity.queueFor(admin, false).submit("admin", 0, neverRun -> {}, () -> "read");
    }

    assertThat(capacity.queueFor(admin, true).submit("admin", 0, Runnable::run, () -> "written"))
        .isCompletedWithValue("written");
  }

  @Test
  void callersWithNoKeyFillOnlyTheirRoutesShare() {
    var unused = capacity.hold(null, "/v1/health", Long.MAX_VALUE);

    assertThatThrownBy(() -> capacity.hold(null, "/v1/health", 1).close())
        .hasFieldOrPropertyWithValue("status", 503);
    var unusedByLists = capacity.hold(null, "/v1/status/{id}", Long.MAX_VALUE);
    var unusedByAgent = capacity.hold(agent, "agent", Long.MAX_VALUE);
    assertThatThrownBy(() -> capacity.hold(agent, "agent", 1).close())
        .hasFieldOrPropertyWithValue("status", 429);
  }
}
