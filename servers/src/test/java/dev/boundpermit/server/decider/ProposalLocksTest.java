package dev.boundpermit.server.decider;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Role;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ProposalLocksTest {
  private final ProposalLocks locks = new ProposalLocks();
  private final List<String> ran = new CopyOnWriteArrayList<>();

  @Test
  void aKeysSecondWriteWaitsAndAnotherKeysDoesNot() throws InterruptedException {
    Thread second =
        locks.oneAtATime(
            holder("a"),
            () -> {
              Thread waiting = runUntilItWaitsOrEnds("a");
              runUntilItWaitsOrEnds("b");
              assertThat(ran).containsExactly("b");
              return waiting;
            });

    second.join();
    assertThat(ran).containsExactly("b", "a");
  }

  private Thread runUntilItWaitsOrEnds(String key) {
    Thread write = new Thread(() -> locks.oneAtATime(holder(key), () -> ran.add(key)));
    write.start();
    while (write.isAlive() && write.getState() != Thread.State.WAITING) {
      Thread.onSpinWait();
    }
    return write;
  }

  private static KeyHolder holder(String name) {
    return new KeyHolder(Role.DECIDE, Caller.named(name), Actor.named(name), null);
  }
}
