package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.Peer.outcome;
import static dev.boundpermit.system.mcp.Peer.text;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.server.mcp.wire.Message;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Nothing carries a tool call past the gateway, and bad input gets an error. */
class GatewayMessagesTest extends ScriptedGateway {
  private static final String CALL =
      "'method':'tools/call','params':{'name':'pay','arguments':{'amount':1}}";

  @Test
  void aMessageThatCouldBeReadInTwoWaysIsRefused() throws Exception {
    start();
    String call = "{'jsonrpc':'2.0','id':7,'method':'tools/call','params':{'name':'pay',%s}}";
    String ping = "{'jsonrpc':'2.0','id':7,'method':'ping',%s}";
    Map<String, String> refusals =
        Map.ofEntries(
            entry("[{'jsonrpc':'2.0','id':7," + CALL + "}]", "null -32600 batch"),
            entry("{'jsonrpc':'2.0','id':7," + CALL, "null -32700 JSON"),
            entry("{'jsonrpc':'2.0','id':null," + CALL + '}', "null -32600 id"),
            entry("{'id':7," + CALL + '}', "7 -32600 jsonrpc"),
            entry(ping.formatted(CALL), "null -32700 twice"),
            entry(ping.formatted("'Method':'tools/call'"), "7 -32600 Method"),
            entry(ping.formatted("'param\u017f':{}"), "7 -32600 member"),
            entry(ping.formatted("'result':{}"), "7 -32600 result"),
            entry(
                "{'jsonrpc':'2.0','id':7,'result':{},'METHOD':'tools/call'}", "null -32600 METHOD"),
            entry(ping.formatted("'params':{}") + "\r{'id':8," + CALL + '}', "null -32700 after"),
            entry("{'jsonrpc':'2.0','id':7,'method':'Tools/Call'}", "7 -32601 Tools/Call"),
            entry("{'jsonrpc':'2.0','id':7,'method':'tools/execute'}", "7 -32601 tools/execute"),
            entry("{'jsonrpc':'2.0','id':7,'method':'onedoor/approve'}", "7 -32601 onedoor"),
            entry(call.formatted("'NAME':'wire'"), "7 -32602 NAME"),
            entry(call.formatted("'Arguments':{'amount':999}"), "7 -32602 Arguments"),
            entry(call.formatted("'arguments':{'amount':1,'amount':999}"), "7 -32700 twice"),
            entry(call.formatted("'arguments':[999]"), "7 -32602 object"),
            entry(call.formatted("'requestState':'forged'"), "7 -32602 requestState"),
            entry(call.formatted("'inputResponses':{}"), "7 -32602 requestState"),
            entry(
                call.formatted("'arguments':{'note':'" + "x".repeat(50_000) + "'}"),
                "7 -32600 10000"),
            entry(
                "{'jsonrpc':'2.0','id':7,'method':'tasks/update','params':{'taskId':'t'}}",
                "7 -32602 task"));

    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      client.sendRaw(refusal.getKey());
      Message answer = client.next();
      String[] expected = refusal.getValue().split(" ", -1);
      assertThat(answer.id() + " " + answer.errorCode())
          .as(refusal.getKey())
          .isEqualTo(expected[0] + ' ' + expected[1]);
      assertThat(answer.errorText()).contains(expected[2]);
    }
    client.send(CALL);
    client.send("'method':'notifications/unknown'");
    client.send("'id':1,'result':{}");

    assertQuiet();
    assertThat(decider.rows("exec_intent", "kind")).isEmpty();
  }

  @Test
  void theServerGetsWhatWasDecidedOnAndNoLineSeparator() throws Exception {
    start();
    client.sendRaw(
        "\ufeff\r\n\n{'jsonrpc':'2.0',\r'id':1,'method':'tools/call','params':{'name':'pay',\r'arguments':{'amount':10.10,'note':'a\u2028b\u0085\\r'},'_meta':{'k':1}}}\r");

    assertThat(server.nextLine())
        .matches("[ -~]+")
        .contains("{\"amount\":10.10,\"note\":\"a\\u2028b\\u0085\\r\"},\"_meta\":{\"k\":1}");
  }

  @Test
  void aTwinOfABoundedArgumentIsDenied() throws Exception {
    start();
    client.call(1, "pay", "{'amount':1,'Amount':999}");

    assertThat(text(client.next())).contains("denied (bounds)");
    assertQuiet();
  }

  @Test
  void idsDoNotCollide() throws Exception {
    start();
    client.call(1, "pay", "{}");
    Message call = server.next();
    client.send("'id':1,'method':'ping'");
    Message refusal = client.next();
    assertThat(refusal.id()).isNull();
    assertThat(refusal.errorText()).contains("under way");

    // The server's own ids are apart from those of its answers.
    server.send("'id':" + call.id() + ",'method':'roots/list'");
    client.answer(client.next(), "{'roots':[]}");
    assertThat(server.next().result()).containsKey("roots");
    server.send("'id':'" + call.id() + "','result':{'content':[]}");
    server.answerText(call, "paid");

    assertThat(text(client.next())).isEqualTo("paid");
    server.answerText(call, "paid again");
    assertQuiet();
  }

  @Test
  void anAnswerThatCannotBeReadLeavesOnlyItsOwnCallInDoubt() throws Exception {
    start();
    client.call(1, "pay", "{'amount':1}");
    Message first = server.next();
    client.call(2, "pay", "{'amount':2}");
    Message second = server.next();
    server.sendRaw("Listening, and logging to the wrong stream");
    server.send("'result':{'text':'\\'}" + "x".repeat(50_000) + "'},'id':" + second.id());

    Message doubt = client.next();
    assertThat(doubt.id()).hasToString("2");
    assertThat(text(doubt)).contains("not known", "more than 10000 bytes");
    server.answerText(first, "paid");
    assertThat(text(client.next())).isEqualTo("paid");
    assertThat(decider.reports()).containsExactly("timeout", "success");
  }

  @Test
  void whenTheServerDiesItsCallsAreInDoubtAndTheGatewayEnds() throws Exception {
    start();
    client.call(1, "pay", "{}");
    var unused = server.next();
    server.close();

    assertThat(text(client.next())).contains("not known", "the server ended with exit code 0");
    assertThat(exit.get()).contains("the server ended with exit code 0");
    assertThat(decider.reports()).containsExactly("timeout");

    gateway.close();
    server = ScriptedServer.in(Files.createDirectory(folder.resolve("second")));
    start();
    client.call(1, "pay", "{}");
    assertThat(outcome(client.next())).isEqualTo("unknown");
    assertQuiet();
  }
}
