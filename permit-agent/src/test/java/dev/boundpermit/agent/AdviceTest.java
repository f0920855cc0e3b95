package dev.boundpermit.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Response;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.PolicySet;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An outcome names the setting or the command that puts its cause right. */
class AdviceTest extends AgentFixture {
  private Agent agentOf(Recipient recipient) {
    return agent(
        Agent.builder()
            .decider(InProcessDecider.client(decider, CALLER))
            .journalInMemory()
            .key(key)
            .clock(clock)
            .apiTimeout(Duration.ofMillis(700))
            .recipient(recipient));
  }

  @Test
  void aWrongAudience() throws Exception {
    Agent agent =
        agentOf(Recipient.of("https://other.example", api.url(), api.key.verificationKey()));

    assertThat(agent.send(payment(5, null)).message())
        .contains("sent \"https://other.example\"", "--types");
  }

  @Test
  void aWrongKeyForConfirmations() throws Exception {
    Agent agent = agentOf(Recipient.of(PaymentsApi.AUDIENCE, api.url(), key.verificationKey()));

    assertThat(agent.send(payment(5, null)).message()).contains("--recipient-key");
  }

  @Test
  void aWrongPrivateKey() throws Exception {
    Caller tied = CALLER.tiedTo("agent-7", List.of(api.key.verificationKey().thumbprint()));
    Agent agent = agent(settings().decider(InProcessDecider.client(decider, tied)));

    assertThat(agent.send(payment(5, null)).message())
        .contains("--key", key.verificationKey().thumbprint());
  }

  @Test
  void anApiThatCannotBeReachedIsNamedAndSoIsTheMoneyThatStaysSpent() throws Exception {
    ApiCall payment = payment(5, null);
    String address = api.url().toString();
    Agent agent = agent(impatient());
    api.stopListening();

    assertThat(agent.send(payment).message())
        .contains(address + ": the connection was refused", "permit decider release")
        .doesNotContain("Exception");
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void aPolicyWithNoConfirmedByKeepsTheMoney() throws Exception {
    api.action = verified -> verified.nothingDone(Response.json(402, "{}"));
    Agent agent = agent();
    assertThat(agent.send(payment(5, "a")).message()).doesNotContain("spent");
    var unused =
        decider
            .versions()
            .ratify(PolicySet.parse(POLICIES.replace("    confirmed_by: [%s]\n", "")), APPROVER);

    for (int i = 0; i < 2; i++) {
      assertThat(agent.send(payment(6, "b")).message())
          .contains("confirmed_by", "permit decider release");
    }
    assertThat(spent()).isEqualTo(6);
  }

  @Test
  void aRedirect() throws Exception {
    api.redirectsTo = "https://payments.example/pay";

    assertThat(agent().send(payment(5, null)).message())
        .contains("301", "https://payments.example/pay", "--upstream");
  }

  @Test
  void anActionThatTheApiBeganAndDidNotFinish() throws Exception {
    api.action =
        verified -> {
          throw new IllegalStateException("its process has died");
        };

    assertThat(agent(impatient()).send(payment(5, null)).message())
        .contains("began the action", "permit store resolve");
  }
}
