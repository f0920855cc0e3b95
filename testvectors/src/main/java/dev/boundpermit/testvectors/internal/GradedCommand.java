package dev.boundpermit.testvectors.internal;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A running command that is being graded. It is given all its questions at once, so it may read
 * ahead.
 */
final class GradedCommand implements AutoCloseable {
  private static final int MAX_LINE_BYTES = 1024 * 1024;

  private final Process process;
  private final InputStream answers;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("candidate"));
  private final Future<String> lastComplaint;

  private GradedCommand(Process process, List<String> questions) {
    this.process = process;
    answers = process.getInputStream();
    lastComplaint = threads.submit(() -> lastLine(process.getErrorStream()));
    var unused = threads.submit(() -> ask(questions));
  }

  static GradedCommand start(String command, List<String> questions) throws IOException {
    List<String> shell =
        File.separatorChar == '\\' ? List.of("cmd", "/c", command) : List.of("sh", "-c", command);
    return new GradedCommand(new ProcessBuilder(shell).start(), questions);
  }

  /**
   * Returns the next line that is not blank, or throws {@link FormatException} if there will be
   * none.
   */
  String nextLine(Duration limit) throws TimeoutException, InterruptedException {
    try {
      Optional<String> line =
          threads.submit(() -> line(answers)).get(limit.toMillis(), TimeUnit.MILLISECONDS);
      if (line.isEmpty()) {
        throw new FormatException(ending());
      }
      return line.get();
    } catch (ExecutionException e) {
      throw new FormatException(
          "the answer could not be read: "
              + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
          e);
    } catch (TimeoutException e) {
      throw new TimeoutException("no answer within " + limit.toSeconds() + " s");
    }
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
    // Through the handle, since Process would first wait to close streams that are in use.
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    threads.shutdownNow();
  }

  private String ending() throws InterruptedException {
    String exit =
        process.waitFor(1, TimeUnit.SECONDS)
            ? "ended with exit code " + process.exitValue()
            : "closed its output";
    String complaint;
    try {
      complaint = lastComplaint.get(1, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      complaint = "";
    }
    return "no answer: the command "
        + exit
        + (complaint.isEmpty() ? "" : ", saying " + quote(complaint));
  }

  /** If the command stops reading, that is reported as missing answers. */
  private boolean ask(List<String> questions) throws IOException {
    try (OutputStream out = process.getOutputStream()) {
      for (String question : questions) {
        out.write((question + '\n').getBytes(UTF_8));
        out.flush();
      }
    }
    return true;
  }

  private static String lastLine(InputStream in) throws IOException {
    String last = "";
    byte[] buffer = new byte[8192];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      last =
          last.substring(Math.max(0, last.length() - buffer.length))
              + new String(buffer, 0, count, UTF_8);
    }
    return last.strip().substring(last.strip().lastIndexOf('\n') + 1);
  }

  private static Optional<String> line(InputStream in) throws IOException {
    for (byte[] line = Lines.next(in, MAX_LINE_BYTES);
        line.length > 0;
        line = Lines.next(in, MAX_LINE_BYTES)) {
      String text = SavedFiles.text(line).strip();
      if (!text.isEmpty()) {
        return Optional.of(text);
      }
    }
    return Optional.empty();
  }
}
