package dev.boundpermit.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.InProcessDecider;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;

/** A real decider in this process, and an agent that does not wait for approvals. */
final class Desk implements AutoCloseable {
  final Decider decider;
  final Agent agent;

  Desk(Path folder) throws IOException {
    decider =
        Decider.builder()
            .policies(PolicySet.load(Path.of("src/test/resources/tools.yaml")))
            .sqlite(folder.resolve("decider.db"));
    var unusedKey =
        decider.principals().add("kim", Principal.Settings.of(Role.APPROVE), Actor.named("admin"));
    agent =
        Agent.builder()
            .decider(InProcessDecider.client(decider, Caller.named("support-bot")))
            .journal(folder.resolve("journal.db"))
            .approvalWait(Duration.ZERO)
            .build();
  }

  void grantThePendingApproval() {
    assertThat(decider.approvals().pending()).hasSize(1);
    Actor kim = decider.principals().find("kim").orElseThrow().actor();
    decider.approvals().grant(decider.approvals().pending().get(0).id(), kim, "");
  }

  BigDecimal spent() {
    return decider.budgets().all().budgets().get(0).consumed();
  }

  @Override
  public void close() {
    agent.close();
    decider.close();
  }
}
