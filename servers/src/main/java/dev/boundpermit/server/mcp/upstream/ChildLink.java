package dev.boundpermit.server.mcp.upstream;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.io.Uninterruptibles;
import dev.boundpermit.server.mcp.wire.LineReader;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A server in a child process, with one message on each line of its standard input and output. */
final class ChildLink implements Link {
  private static final String OWN_VARIABLES = "PERMIT_";
  private static final int MOST_QUEUED = 2048;
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(1);
  private static final byte[] END = new byte[0];

  private final Process process;
  private final Listener listener;

  /** A thread of its own writes these, so that a server that stops reading blocks no timeout. */
  private final BlockingQueue<byte[]> unsent = new LinkedBlockingQueue<>(MOST_QUEUED);

  private final CompletableFuture<Boolean> outputEnded = new CompletableFuture<>();

  private ChildLink(Process process, Listener listener) {
    this.process = process;
    this.listener = listener;
  }

  static ChildLink start(List<String> command, int maxBytes, Listener listener) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.toUpperCase(Locale.ROOT).startsWith(OWN_VARIABLES));
    ChildLink link;
    try {
      link = new ChildLink(builder.start(), listener);
    } catch (IOException e) {
      throw new IOException("the server could not be started: " + e.getMessage(), e);
    }
    DaemonThreads.start("mcp-write", link::write);
    DaemonThreads.start("mcp-read", () -> link.read(maxBytes));
    DaemonThreads.start("mcp-exit", link::awaitEnd);
    return link;
  }

  @Override
  public void request(long id, Message request, Map<String, String> headers) {
    if (!process.isAlive()) {
      listener.failed(id, NoAnswerException.notRun("the server has ended"));
    } else if (!unsent.offer(request.toLine())) {
      listener.failed(id, NoAnswerException.notRun("the server has stopped reading"));
    }
  }

  @Override
  public void tell(Message message) {
    // A server that is this far behind answers nothing either, so its requests time out.
    var unused = unsent.offer(message.toLine());
  }

  /** Closes its input, as the protocol says, and then uses signals. */
  @Override
  public void close() {
    // They are listed first, because a launcher such as npx may end and leave the server behind.
    List<ProcessHandle> family =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    unsent.clear();
    var unused = unsent.offer(END);
    await(process.onExit());
    List<ProcessHandle> living = family.stream().filter(ProcessHandle::isAlive).toList();
    living.forEach(ProcessHandle::destroy);
    await(
        CompletableFuture.allOf(
            living.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new)));
    living.forEach(ProcessHandle::destroyForcibly);
    await(outputEnded);
  }

  @SuppressWarnings("ReferenceEquality") // The end is marked by that very array.
  private void write() {
    try (OutputStream out = process.getOutputStream()) {
      for (byte[] line = unsent.take(); line != END; line = unsent.take()) {
        out.write(line);
        if (unsent.isEmpty()) {
          out.flush();
        }
      }
    } catch (IOException | InterruptedException inputClosed) {
      // Its output says what became of it.
    }
  }

  private void read(int maxBytes) {
    try (InputStream in = process.getInputStream()) {
      new LineReader(in, maxBytes).readMessages(listener.receiverFor(UNRELATED));
    } catch (IOException closed) {
      // It is reported as the end of the output.
    } finally {
      outputEnded.complete(true);
    }
  }

  /** Either may come without the other, if the server has a child that shares its output. */
  private void awaitEnd() {
    CompletableFuture.anyOf(process.onExit(), outputEnded).join();
    await(CompletableFuture.allOf(process.onExit(), outputEnded));
    listener.ended(
        process.isAlive()
            ? "the server closed its output"
            : "the server ended with exit code " + process.exitValue());
  }

  private static void await(Future<?> event) {
    try {
      var unused = Uninterruptibles.uninterruptibly(event, EXIT_TIMEOUT);
    } catch (ExecutionException | TimeoutException notYet) {
      // The caller goes on either way.
    }
  }
}
