package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.Peer.json;
import static dev.boundpermit.system.mcp.Peer.outcome;
import static dev.boundpermit.system.mcp.Peer.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.server.mcp.wire.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What comes of a call: its answer, a denial, a wait, or doubt. */
class GatewayCallsTest extends ScriptedGateway {
  @Test
  void progressShiftsNoAnswerAndCallsRunSideBySide() throws Exception {
    start();
    client.call(1, "pay", "{'amount':1}", "'_meta':{'progressToken':7}");
    Message first = server.next();
    client.call(2, "pay", "{'amount':2}");
    Message second = server.next();

    server.send(
        "'method':'notifications/progress','params':{'progress':1,'progressToken':%s}"
            .formatted(JsonWriter.compact(first.meta().get("progressToken"))));
    assertThat(client.next().params()).isEqualTo(json("{'progress':1,'progressToken':7}"));
    server.answerText(second, "paid");
    assertThat(client.next().id()).hasToString("2");
    server.answer(first, "{'content':[],'isError':true}");
    assertThat(client.next())
        .hasToString("{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":[],\"isError\":true}}");

    assertThat(decider.reports()).containsExactly("success", "failure");
  }

  @Test
  void aWaitIsAResultAndTheSameCallResumesItWithItsMeta() throws Exception {
    start(Duration.ZERO, LONG);
    client.call(1, "wire", "{}");
    Message waiting = client.next();
    assertThat(waiting.result()).containsEntry("isError", true);
    assertThat(text(waiting)).contains("waiting for a person", "same call again");

    decider.decider.approvals().grant(decider.nextProposal(), "ada");
    client.call(2, "wire", "{}", "'_meta':{'trace':'abc'}");
    Message call = server.next();
    assertThat(call.meta()).containsEntry("trace", "abc");
    server.answerText(call, "sent");
    assertThat(text(client.next())).isEqualTo("sent");
  }

  @Test
  void aCallThatIsCancelledWhileItWaitsDoesNotRunOnApproval() throws Exception {
    start();
    client.call(1, "wire", "{}");
    long approval = decider.nextProposal();
    client.send("'method':'notifications/cancelled','params':{'requestId':1}");
    assertQuiet();
    decider.decider.approvals().grant(approval, "ada");

    client.call(2, "wire", "{}", "'_meta':{'second':true}");
    assertThat(server.next().meta()).containsKey("second");
  }

  @Test
  void aTimeoutIsDoubtUntilTheLateAnswerComes() throws Exception {
    start(LONG, Duration.ofMillis(100));
    client.call(1, "pay", "{}");
    Message call = server.next();
    assertThat(outcome(client.next())).isEqualTo("unknown");
    client.call(2, "pay", "{}");
    assertThat(outcome(client.next())).isEqualTo("unknown");
    assertThat(decider.reports()).containsExactly("timeout");

    server.answerText(call, "paid");
    Polling.until("it is recorded", () -> decider.warnings.toString().contains("has now answered"));
    client.call(3, "pay", "{}");

    Message repeat = client.next();
    assertThat(text(repeat)).isEqualTo("paid");
    assertThat(repeat.toString()).contains("was not run again");
    assertQuiet();
  }

  @Test
  void aCancellationIsDoubtUntilTheServerWhichIsNotToldOfItAnswers() throws Exception {
    start();
    client.call(41, "pay", "{}");
    Message call = server.next();

    client.send("'method':'notifications/cancelled','params':{'requestId':41}");
    Polling.until("it is reported", () -> decider.reports().equals(List.of("timeout")));
    client.call(42, "pay", "{}");
    assertThat(outcome(client.next())).isEqualTo("unknown");
    assertQuiet();

    server.answerText(call, "paid");
    Polling.until("it is recorded", () -> decider.warnings.toString().contains("has now answered"));
    client.call(43, "pay", "{}");
    assertThat(client.next().toString()).contains("paid", "was not run again");
    assertQuiet();
  }

  @Test
  void aCancelledReadIsStoppedAndLeavesNoDoubt() throws Exception {
    start();
    client.call(1, "read", "{}");
    Message read = server.next();

    client.send("'method':'notifications/cancelled','params':{'requestId':1}");

    assertThat(server.next().params()).containsEntry("requestId", read.id());
    Polling.until("it is reported", () -> decider.reports().equals(List.of("failure")));
  }

  @Test
  void argumentsThatBreakTheServersSchemaCostNothing() throws Exception {
    String pay =
        "[{'name':'pay','inputSchema':{'required':['amount'],'properties':{'amount':{'type':'%s'}}}}]";
    server.pages = List.of(pay.formatted("integer"));
    start();
    assertThat(listedTools()).containsExactly("pay");

    client.call(1, "pay", "{'amount':1.5}");
    assertThat(text(client.next())).contains("/amount", "integer");
    client.call(2, "pay", "{'note':'x'}");
    assertThat(text(client.next())).contains("/amount", "is missing");
    assertThat(decider.rows("exec_intent", "kind")).isEmpty();

    server.pages = List.of(pay.formatted("number"));
    client.call(3, "pay", "{'amount':1.5,'note':'not in the schema'}");
    assertThat(server.next().method()).isEqualTo("tools/call");
  }

  @Test
  void anAnswerThatCrossedItsCancellationGoesToTheSameCallOnce() throws Exception {
    start();
    client.call(1, "pay", "{'amount':5}");
    server.answerText(server.next(), "paid");
    var ignored = client.next();
    client.send("'method':'notifications/cancelled','params':{'requestId':1}");

    client.call(2, "pay", "{'amount':5.0}");
    assertThat(client.next().toString()).contains("paid", "was not run again");
    assertQuiet();

    client.call(3, "pay", "{'amount':5}");
    assertThat(server.next().method()).isEqualTo("tools/call");
  }

  @Test
  void withTheDeciderDownARepeatOfACallInDoubtIsNotToldThatNothingWasDone() throws Exception {
    start(LONG, Duration.ofMillis(100));
    client.call(1, "pay", "{}");
    assertThat(outcome(client.next())).isEqualTo("unknown");
    decider.stop();
    Polling.until("it is noticed", () -> decider.warnings.toString().contains("no tool can run"));

    client.call(2, "pay", "{}");

    assertThat(text(client.next())).contains("cannot go on").doesNotContainIgnoringCase("nothing");
  }

  @Test
  void equalReadsAllRunAndAnEqualWriteRunsAgainOnlyOnceItIsAnswered() throws Exception {
    start();
    client.call(1, "read", "{}");
    client.call(2, "read", "{}");
    for (Message read : List.of(server.next(), server.next())) {
      server.answerText(read, "read");
      assertThat(text(client.next())).isEqualTo("read");
    }
    for (int id = 3; id <= 4; id++) {
      client.call(id, "pay", "{}");
      server.answerText(server.next(), "paid " + id);
      assertThat(text(client.next())).isEqualTo("paid " + id);
    }
  }

  @Test
  void withTheDeciderDownNothingRunsAndThenTheGatewayRecovers() throws Exception {
    decider.stop();
    server.pages = List.of('[' + PAY + ']');
    start();
    client.send("'method':'notifications/initialized'");
    var unused = server.next();
    client.call(1, "pay", "{}");
    assertThat(outcome(client.next())).isEqualTo("unavailable");
    client.send("'id':2,'method':'tools/list'");
    assertThat(client.next().errorText()).contains("decider");
    assertQuiet();

    decider.start();
    assertThat(client.next().method()).isEqualTo("notifications/tools/list_changed");
    assertThat(listedTools()).containsExactly("pay");
    client.call(3, "pay", "{}");
    assertThat(server.next().method()).isEqualTo("tools/call");
  }

  @Test
  void inputIsTakenOnceAndOnlyForTheSameCall() throws Exception {
    start();
    client.call(1, "pay", "{'amount':1}", STATELESS);
    server.answer(server.next(), "{'resultType':'input_required','requestState':'servers'}");
    Object state = client.next().result().get("requestState");
    String input = STATELESS + ",'inputResponses':{'sure':{}},'requestState':'%s'";
    assertThat(decider.reports()).isEmpty();

    client.call(2, "pay", "{'amount':99}", input.formatted(state));
    client.call(3, "read", "{'amount':1}", input.formatted(state));
    client.call(4, "pay", "{'amount':1}", input.formatted("servers"));
    client.call(7, "pay", "{'amount':1}", "'requestState':'" + state + "'");
    for (int refused = 0; refused < 4; refused++) {
      assertThat(client.next().errorCode()).isEqualTo(-32602);
    }
    client.call(5, "pay", "{'amount':1}", input.formatted(state));
    Message resumed = server.next();
    assertThat(resumed.params())
        .containsEntry("requestState", "servers")
        .containsKey("inputResponses");
    client.call(6, "pay", "{'amount':1}", input.formatted(state));
    assertThat(client.next().errorCode()).isEqualTo(-32602);
    server.answerText(resumed, "paid");

    assertThat(client.next().id()).hasToString("5");
    assertThat(decider.reports()).containsExactly("success");
    assertThat(decider.rows("exec_intent", "kind")).hasSize(1);
  }

  @Test
  void inputThatNeverComesIsDoubt() throws Exception {
    start(LONG, Duration.ofMillis(500));
    client.call(1, "pay", "{}", STATELESS);
    server.answer(server.next(), "{'resultType':'input_required','inputRequests':{}}");

    Polling.until("it is reported", () -> decider.reports().equals(List.of("timeout")));
  }

  @Test
  void aTaskIsReportedWhenItEndsThoughTheClientNeverAsks() throws Exception {
    start();
    client.call(1, "pay", "{}", STATELESS);
    server.answer(server.next(), "{'resultType':'task','taskId':'t','status':'working'}");
    assertThat(client.next().result()).containsEntry("taskId", "t");
    Message poll = server.next();
    assertThat(poll.method()).isEqualTo("tasks/get");
    assertThat(poll.isStateless()).isTrue();
    assertThat(decider.reports()).isEmpty();

    String ended = "{'taskId':'t','status':'completed','result':{'content':[],'isError':true}}";
    server.answer(poll, ended);
    Polling.until("it is reported", () -> decider.reports().equals(List.of("failure")));
    client.send("'id':2,'method':'tasks/get','params':{'taskId':'t'," + STATELESS + '}');
    server.answer(server.next(), ended);
    assertThat(client.next().result()).isEqualTo(json(ended));

    // Its answer has been delivered, so an equal call is a new action.
    client.call(3, "pay", "{}", STATELESS);
    assertThat(server.next().method()).isEqualTo("tools/call");
  }
}
