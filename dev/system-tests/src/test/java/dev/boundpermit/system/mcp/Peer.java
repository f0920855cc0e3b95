package dev.boundpermit.system.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One end of a connection with a message on each line, which a test plays. */
class Peer implements AutoCloseable {
  private final OutputStream out;
  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

  Peer(OutputStream out) {
    this.out = out;
  }

  /** Reads JSON that is written with single quotes. */
  static Map<String, @Nullable Object> json(String text) {
    return StrictJson.object(text.replace('\'', '"'), JsonLimits.HIGHEST);
  }

  /** Returns the first text of a tool's result. */
  static String text(Message answer) {
    assertThat(answer.result()).as("%s", answer).containsKey("content");
    return String.valueOf(
        Json.at(((List<?>) requireNonNull(answer.result().get("content"))).get(0), "text"));
  }

  /** Returns the gateway's word for an outcome, which a server's own answer does not have. */
  static String outcome(Message answer) {
    return String.valueOf(Json.at(answer.result(), "_meta", "dev.boundpermit/outcome"));
  }

  final void listenTo(Callable<InputStream> source) {
    DaemonThreads.start(
        "test-peer",
        () -> {
          try (BufferedReader in =
              new BufferedReader(new InputStreamReader(source.call(), UTF_8))) {
            in.lines().filter(this::isForTheTest).forEach(lines::add);
          } catch (Exception ended) {
            // A test that still expects a line fails by itself.
          }
        });
  }

  boolean isForTheTest(String line) {
    return true;
  }

  /** Sends a line, with double quotes in place of single ones. */
  final synchronized void sendRaw(String line) {
    try {
      out.write((line.replace('\'', '"') + '\n').getBytes(UTF_8));
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a message with these members. */
  final void send(String members) {
    sendRaw("{'jsonrpc':'2.0'," + members + '}');
  }

  final void call(int id, String tool, String arguments) {
    call(id, tool, arguments, "");
  }

  final void call(int id, String tool, String arguments, String more) {
    send(
        "'id':%d,'method':'tools/call','params':{'name':'%s','arguments':%s%s}"
            .formatted(id, tool, arguments, more.isEmpty() ? "" : ',' + more));
  }

  final void answer(Message request, String result) {
    send("'id':" + JsonWriter.compact(request.id()) + ",'result':" + result);
  }

  final void answerText(Message request, String text) {
    answer(request, "{'content':[{'type':'text','text':'" + text + "'}]}");
  }

  final String nextLine() throws InterruptedException {
    return requireNonNull(lines.poll(60, TimeUnit.SECONDS), "no message came");
  }

  final Message next() throws InterruptedException {
    return Message.parse(nextLine().getBytes(UTF_8));
  }

  @Override
  public final void close() throws IOException {
    out.close();
  }
}
