package dev.boundpermit.system;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** An idle process with a store, an audit log and a decider, which prints each change of health. */
final class ProbedNode {
  private ProbedNode() {}

  public static void main(String[] args) throws IOException {
    Agent agent = new Agent();
    PermitVerifier verifier =
        agent
            .verifier(JdbcConsumeStore.sqlite(Path.of("permits.db")))
            .storeDeadline(Duration.ofMinutes(1))
            .audit(AuditFile.open(Path.of("audit.jsonl"), agent.recipientKey))
            .build();
    Decider decider =
        Decider.builder()
            .policies(PolicySet.parse(ReadinessProbesTest.POLICIES))
            .sqlite(Path.of("decider.db"));
    for (String last = ""; ; Polling.pause(50)) {
      String health =
          String.join(
              " | ",
              ReadinessProbesTest.resultOf(verifier::checkStore),
              verifier.auditFailure().orElse("ok"),
              ReadinessProbesTest.resultOf(decider::checkDatabase));
      if (!health.equals(last)) {
        System.out.println(health);
      }
      last = health;
    }
  }
}
