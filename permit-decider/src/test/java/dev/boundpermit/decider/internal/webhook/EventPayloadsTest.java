package dev.boundpermit.decider.internal.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.RefundFixture;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.WebhookEvent;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.webhook.Receiver.Received;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EventPayloadsTest {
  private final RefundFixture team = new RefundFixture(RefundFixture.POLICIES);
  private final Decider decider = team.decider;
  private final Receiver receiver = new Receiver();
  private final SteppedNode node = new SteppedNode(decider, receiver);

  @AfterEach
  void close() throws IOException {
    receiver.close();
    team.close();
  }

  @Test
  void aProposalHasWhatAnApproverNeeds() throws Exception {
    Decision proposed =
        decider.decide(
            team.agent, RefundFixture.request("zoë", "6000.50", "USD").rationale("late").build());

    Received sent = node.only();

    assertThat(sent.type()).isEqualTo("approval.proposed");
    assertThat(sent.json().instant("timestamp")).isEqualTo(team.base.now);
    assertThat(sent.data().count("approval_id")).isEqualTo(proposed.id());
    assertThat(sent.data().string("url"))
        .isEqualTo("https://studio.example/approvals/" + proposed.id());
    assertThat(sent.data().members())
        .containsAllEntriesOf(
            JsonText.object(
                """
                {"caller": "agent-1", "action_type": "payments.refund", "state": "pending",
                 "expires_at": "2027-03-11T12:00:00Z", "rationale": "late",
                 "cost": {"amount": "6000.5", "currency": "USD"},
                 "needs": [{"count": 1}, {"count": 2, "from": "finance"}],
                 "params": {"customer": "zoë", "amount": {"value": "6000.50", "currency": "USD"}}}
                """));
  }

  @Test
  void eachGrantSaysWhetherItWasEnoughAndResumingSendsNothing() throws Exception {
    Decision proposed = team.refund("c", 6000);
    team.resume(proposed);
    decider.approvals().grant(proposed.id(), team.finance1, "fine by me");
    decider.approvals().grant(proposed.id(), team.finance2, "");
    team.resume(proposed);

    List<Received> sent = node.run();

    assertThat(sent.stream().map(event -> event.type() + ' ' + event.data().string("state")))
        .containsExactly(
            "approval.proposed pending", "approval.granted pending", "approval.granted granted");
    assertThat(sent.get(1).data().members())
        .containsEntry("approval_id", BigInteger.valueOf(proposed.id()))
        .containsEntry("by", "finance-1")
        .containsEntry("by_kind", "principal")
        .containsEntry("caller", "agent-1")
        .containsEntry("comment", "fine by me");
  }

  @Test
  void whatIsTooLongIsLeftOutWholeAndNamed() throws Exception {
    team.ratify(
        "policies: [{action_type: ask, tier: 3, dry_run: false, bounds: {strict_params: false}}]");
    node.run();

    for (int length : List.of(1900, 100_000)) {
      decider.decide(
          team.agent,
          ActionRequest.builder("ask")
              .params(Map.of("note", "é".repeat(length)))
              .rationale("é".repeat(1900))
              .build());
    }
    List<Received> sent = node.run();

    assertThat(sent).allSatisfy(event -> assertThat(event.body()).hasSizeLessThan(20_000));
    assertThat(sent.get(0).data().object("params").string("note")).hasSize(1900);
    assertThat(sent.get(0).data().strings("omitted")).containsExactly("rationale");
    assertThat(sent.get(1).data().members()).doesNotContainKey("params").containsKey("rationale");
    assertThat(sent.get(1).data().strings("omitted")).containsExactly("params");
  }

  @Test
  void everyTypeIsSentAsTheSchemaSaysAndWithNoKey() throws Exception {
    Actor operator = RefundFixture.OPERATOR;
    decider.approvals().deny(team.refund("a", 300).id(), team.lead, "no");
    decider.approvals().cancel(team.agent, team.refund("a", 300).id());
    decider.approvals().grant(team.refund("a", 300).id(), team.lead, "");
    decider.principals().remove("lead", operator);
    team.advance(Duration.ofHours(2));
    decider.settleOverdue();
    IntStream.range(0, 4).forEach(i -> team.refund("b", 1));
    decider.setKillSwitch(true, operator);
    Actor admin = team.add("admin-1", Role.ADMIN).actor();
    decider.principals().change("finance-2", Principal.Settings.of(Role.ADMIN), operator);
    String key = decider.principals().rotate("agent-2", Duration.ofHours(1), operator);
    team.ratify(RefundFixture.POLICIES + "second_admin: true\n");
    assertThatThrownBy(() -> decider.principals().remove("finance-1", admin))
        .hasMessageContaining("second admin");
    List<String> keys = new ArrayList<>(List.of(key));
    for (LedgerRow row : new LedgerReader(team.base.store()).rows(LedgerRow.Kind.PRINCIPAL)) {
      if (row.has("keys")) {
        row.objects("keys").forEach(stored -> keys.add(stored.string("hash")));
      }
    }

    List<Received> sent = node.run();

    assertThat(sent.stream().map(Received::type))
        .hasSameElementsAs(Stream.of(WebhookEvent.values()).map(WebhookEvent::code).toList());
    assertThat(sent.stream().map(Received::id)).doesNotHaveDuplicates();
    assertThat(sent.stream().map(event -> event.data().count("ledger_row"))).isSorted();
    // The published schema lets later releases add members. This one must describe all it sends.
    Schema schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(
                Files.readString(Path.of("../schemas/webhook.schema.json"))
                    .replace("\"data\": {\n", "\"data\": {\"additionalProperties\": false,\n"));
    for (Received event : sent) {
      assertThat(schema.validate(event.body(), InputFormat.JSON)).as(event.body()).isEmpty();
      assertThat(event.body()).doesNotContain(keys);
    }
    assertThat(schema.validate(sent.get(0).body().replace("caller", "keys"), InputFormat.JSON))
        .isNotEmpty();
  }
}
