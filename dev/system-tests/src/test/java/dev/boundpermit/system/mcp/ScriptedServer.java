package dev.boundpermit.system.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;

/**
 * A server that the test plays, through a real child process that copies to and from named pipes.
 * It answers {@code tools/list} by itself.
 */
final class ScriptedServer extends Peer {
  final List<String> command;

  /** The tools on each page of the list. */
  volatile List<String> pages = List.of("[]");

  private ScriptedServer(Path in, Path out) throws IOException {
    // A pipe that is opened for reading too does not wait for the other end.
    super(Channels.newOutputStream(new RandomAccessFile(out.toFile(), "rw").getChannel()));
    command =
        List.of(
            "sh",
            "-c",
            "exec 3<&0; cat <&3 >\"$0\" & exec cat \"$1\"",
            in.toString(),
            out.toString());
    listenTo(() -> new FileInputStream(in.toFile()));
  }

  static ScriptedServer in(Path folder) throws IOException {
    var unused = ChildProcess.start(folder, "mkfifo", "in", "out").result();
    return new ScriptedServer(folder.resolve("in"), folder.resolve("out"));
  }

  @Override
  boolean isForTheTest(String line) {
    Message message = Message.parse(line.getBytes(UTF_8));
    if (!message.method().equals("tools/list")) {
      return true;
    }
    // The first cursor is empty, which is not the end of the list.
    int page = message.params().get("cursor") instanceof String cursor ? cursor.length() + 1 : 0;
    String more = page + 1 < pages.size() ? ",'nextCursor':'" + "x".repeat(page) + "'" : "";
    answer(message, "{'tools':" + pages.get(page) + more + '}');
    return false;
  }
}
